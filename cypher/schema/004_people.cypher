CREATE CONSTRAINT person_login IF NOT EXISTS FOR (p:Person) REQUIRE p.login IS UNIQUE;
CREATE CONSTRAINT person_identity IF NOT EXISTS FOR (p:Person) REQUIRE p.identity IS UNIQUE;
CREATE CONSTRAINT sign_in_hash IF NOT EXISTS FOR (s:SignIn) REQUIRE s.hash IS UNIQUE;
CREATE INDEX sign_in_principal IF NOT EXISTS FOR (s:SignIn) ON (s.principal);
CREATE INDEX sign_in_end IF NOT EXISTS FOR (s:SignIn) ON (s.ends);
CREATE CONSTRAINT attempts_key IF NOT EXISTS FOR (a:Attempts) REQUIRE a.key IS UNIQUE;
CREATE INDEX attempts_end IF NOT EXISTS FOR (a:Attempts) ON (a.ends);
