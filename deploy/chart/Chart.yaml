apiVersion: v2
name: inforce
description: Tells AI agents which rules are in force. Neo4j and Redis run outside this chart.
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.27.0-0"
