# Part of society.yml: five members, each with its own ontology, login, keys and results, and their convener.
services:
  folders:
    extends: {file: agents.yml, service: folders}
    environment:
      FOLDERS: society/run society/server society/cmt society/confof society/conference society/edas society/ekaw
    volumes:
      - ${OSTEND_RESULTS:-../results}:/results

  server:
    extends: {file: agents.yml, service: server}
    depends_on:
      folders: {condition: service_completed_successfully}
    volumes:
      - society-login:/logins/society
      - cmt-login:/logins/cmt
      - confof-login:/logins/confof
      - conference-login:/logins/conference
      - edas-login:/logins/edas
      - ekaw-login:/logins/ekaw
      - ${OSTEND_RESULTS:-../results}/society/server:/results

  society:
    extends: {file: agents.yml, service: agent}
    command: [python3, /opt/docker/agent.py, society, /society.toml, --out, /results, --seed, "${OSTEND_SEED:-0}"]
    depends_on: &server
      server: {condition: service_healthy}
    environment:
      OSTEND_JID: society@server
    volumes:
      - society-login:/login
      - society-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/run:/results
      - ./conference-society.toml:/society.toml:ro

  cmt:
    extends: {file: agents.yml, service: member}
    depends_on: *server
    environment:
      OSTEND_JID: cmt@server
    volumes:
      - cmt-login:/login
      - cmt-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/cmt:/results
      - type: bind
        source: ${OSTEND_DATA:?give the absolute path of the folder of public data}/populated-conference/cmt_eswc.ttl
        target: /ontology.owl
        read_only: true
        bind: {create_host_path: false}

  confof:
    extends: {file: agents.yml, service: member}
    depends_on: *server
    environment:
      OSTEND_JID: confof@server
    volumes:
      - confof-login:/login
      - confof-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/confof:/results
      - type: bind
        source: ${OSTEND_DATA:?give the absolute path of the folder of public data}/populated-conference/confOf_eswc.ttl
        target: /ontology.owl
        read_only: true
        bind: {create_host_path: false}

  conference:
    extends: {file: agents.yml, service: member}
    depends_on: *server
    environment:
      OSTEND_JID: conference@server
    volumes:
      - conference-login:/login
      - conference-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/conference:/results
      - type: bind
        source: ${OSTEND_DATA:?give the absolute path of the folder of public data}/populated-conference/conference_eswc.ttl
        target: /ontology.owl
        read_only: true
        bind: {create_host_path: false}

  edas:
    extends: {file: agents.yml, service: member}
    depends_on: *server
    environment:
      OSTEND_JID: edas@server
    volumes:
      - edas-login:/login
      - edas-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/edas:/results
      - type: bind
        source: ${OSTEND_DATA:?give the absolute path of the folder of public data}/populated-conference/edas_eswc.ttl
        target: /ontology.owl
        read_only: true
        bind: {create_host_path: false}

  ekaw:
    extends: {file: agents.yml, service: member}
    depends_on: *server
    environment:
      OSTEND_JID: ekaw@server
    volumes:
      - ekaw-login:/login
      - ekaw-keys:/keys
      - ${OSTEND_RESULTS:-../results}/society/ekaw:/results
      - type: bind
        source: ${OSTEND_DATA:?give the absolute path of the folder of public data}/populated-conference/ekaw_eswc.ttl
        target: /ontology.owl
        read_only: true
        bind: {create_host_path: false}

networks:
  xmpp:
    internal: true

volumes:
  server-state:
  society-login:
  society-keys:
  cmt-login:
  cmt-keys:
  confof-login:
  confof-keys:
  conference-login:
  conference-keys:
  edas-login:
  edas-keys:
  ekaw-login:
  ekaw-keys:
