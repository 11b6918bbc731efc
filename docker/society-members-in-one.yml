# Part of society.yml: the agents of the file that SOCIETY names, as resources of one account.
services:
  folders:
    extends: {file: agents.yml, service: folders}
    environment:
      FOLDERS: society/run society/server
    volumes:
      - ${OSTEND_RESULTS:-../results}:/results

  server:
    extends: {file: agents.yml, service: server}
    depends_on:
      folders: {condition: service_completed_successfully}
    volumes:
      - society-login:/logins/society
      - ${OSTEND_RESULTS:-../results}/society/server:/results

  society:
    extends: {file: agents.yml, service: agent}
    command:
      - python3
      - /opt/docker/agent.py
      - society
      - /society/${SOCIETY}
      - --transport
      - xmpp
      - --out
      - /results
      - --seed
      - ${OSTEND_SEED:-0}
    depends_on:
      server: {condition: service_healthy}
    environment:
      OSTEND_JID: society@server
    volumes:
      - society-login:/login
      - ${OSTEND_RESULTS:-../results}/society/run:/results
      - type: bind
        source: ${SOCIETY_FOLDER:-../scenarios/data}
        target: /society
        read_only: true
        bind: {create_host_path: false}

networks:
  xmpp:
    internal: true

volumes:
  server-state:
  society-login:
