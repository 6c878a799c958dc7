name: Containers

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    name: The suite, on Neo4j and Redis from testcontainers
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      # Without an engine, the tests would quietly fall back on child processes.
      - run: docker info
      - run: helm lint --strict deploy/chart --set neo4j.uri=bolt://neo4j:7687,existingSecret=inforce
      - run: make test

  image:
    name: The image, under Compose
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    defaults:
      run:
        working-directory: deploy
    steps:
      - uses: actions/checkout@v4
      - name: Make passwords
        run: |
          for name in INFORCE_NEO4J_PASSWORD REDIS_PASSWORD INFORCE_ADMIN_TOKEN; do
            echo "$name=$(openssl rand -hex 24)"
          done > .env
      - run: docker compose build
      - run: docker compose up --detach --wait api worker beat
      - name: Load the demo, check the service and back it up
        run: |
          docker compose exec -T api inforce demo --url http://127.0.0.1:8750
          docker compose exec -T api inforce doctor
          docker compose exec -T api inforce export - > backup.inforce
          docker compose exec -T api inforce import --check - < backup.inforce
      - if: failure()
        run: docker compose logs
