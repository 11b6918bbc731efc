# A Prosody server, a teacher and a learner. See docs/compose.md.
#
#   docker compose up                             the restaurant's owner teaches the dietician
#   OSTEND_SCENARIO=academic docker compose up    any file in docker/scenarios
#   OSTEND_SCENARIO=own TEACHER_FILE=$PWD/a.owl LEARNER_FILE=$PWD/b.owl CLASS=Paper docker compose up
name: ostend

services:
  folders:
    extends: {file: docker/agents.yml, service: folders}
    environment:
      FOLDERS: ${OSTEND_SCENARIO:-restaurant}/teacher ${OSTEND_SCENARIO:-restaurant}/learner ${OSTEND_SCENARIO:-restaurant}/server
    volumes:
      - ${OSTEND_RESULTS:-./results}:/results

  server:
    extends: {file: docker/agents.yml, service: server}
    depends_on:
      folders: {condition: service_completed_successfully}
    volumes:
      - teacher-login:/logins/teacher
      - learner-login:/logins/learner
      - ${OSTEND_RESULTS:-./results}/${OSTEND_SCENARIO:-restaurant}/server:/results

  teacher:
    extends:
      file: docker/scenarios/${OSTEND_SCENARIO:-restaurant}.yml
      service: teacher
    depends_on:
      server: {condition: service_healthy}
    environment:
      OSTEND_JID: teacher@server
      OSTEND_PEER: learner@server
    volumes:
      - teacher-login:/login
      - teacher-keys:/keys
      - ${OSTEND_RESULTS:-./results}/${OSTEND_SCENARIO:-restaurant}/teacher:/results

  learner:
    extends:
      file: docker/scenarios/${OSTEND_SCENARIO:-restaurant}.yml
      service: learner
    depends_on:
      server: {condition: service_healthy}
    environment:
      OSTEND_JID: learner@server
      OSTEND_PEER: teacher@server
    volumes:
      - learner-login:/login
      - learner-keys:/keys
      - ${OSTEND_RESULTS:-./results}/${OSTEND_SCENARIO:-restaurant}/learner:/results

networks:
  xmpp:
    internal: true  # The containers reach each other, and nothing else.

volumes:
  server-state:
  teacher-login:
  teacher-keys:
  learner-login:
  learner-keys:
