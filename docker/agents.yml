# What the compose files have in common. They add the ontologies, the logins and the results' folders.
services:
  container:
    build: ..
    init: true
    security_opt: [no-new-privileges:true]

  folders:
    extends: container
    command: [python3, /opt/docker/folders.py, /checkout/docker-compose.yml, /results]
    network_mode: none
    volumes:
      - ../docker-compose.yml:/checkout/docker-compose.yml:ro

  server:
    extends: container
    command: [python3, /opt/docker/server.py]
    networks: [xmpp]
    environment:
      XMPP_DOMAIN: server
      XMPP_INTERFACE: 0.0.0.0
      XMPP_PORT: "5222"
      XMPP_STATE: /state
      XMPP_LOGINS: /logins
      XMPP_LOGS: /results
    volumes:
      - server-state:/state
    healthcheck:
      test: [CMD, python3, /opt/docker/server.py, --check]
      interval: 1s
      retries: 60

  agent:
    extends: container
    networks: [xmpp]
    environment:
      OSTEND_SERVER: server:5222
      OSTEND_CA_FILE: /login/ca.pem
      OSTEND_PASSWORD_FILE: /login/password
      OSTEND_KEYS: /keys
      OSTEND_OUT: /results
      OSTEND_SEED: ${OSTEND_SEED:-0}

  teacher:
    extends: agent
    command: [python3, /opt/docker/agent.py, agent, teacher, /ontology.owl]

  learner:
    extends: agent
    # The host has no /ontology.owl for the result to import.
    command: [python3, /opt/docker/agent.py, agent, learner, /ontology.owl, --copy-ontology]

  member:
    extends: agent
    command: [python3, /opt/docker/agent.py, agent, member, /ontology.owl]
    environment:
      OSTEND_PEER: society@server
      XDG_STATE_HOME: /keys  # The key that seals its checkpoints must outlast the container.
