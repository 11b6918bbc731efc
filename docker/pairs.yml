# Two more pairs on the same server: docker compose -f docker-compose.yml -f docker/pairs.yml up
# The server makes an account for each volume under /logins. Paths start from the folder of docker-compose.yml.
services:
  folders:
    environment:
      FOLDERS_OF_PAIRS: pair2/teacher pair2/learner pair3/teacher pair3/learner

  server:
    volumes:
      - teacher2-login:/logins/teacher2
      - learner2-login:/logins/learner2
      - teacher3-login:/logins/teacher3
      - learner3-login:/logins/learner3

  teacher2:
    extends: {file: docker/scenarios/restaurant-reverse.yml, service: teacher}
    depends_on:
      server: {condition: service_healthy}
    environment: {OSTEND_JID: teacher2@server, OSTEND_PEER: learner2@server}
    volumes:
      - teacher2-login:/login
      - teacher2-keys:/keys
      - ${OSTEND_RESULTS:-./results}/pair2/teacher:/results

  learner2:
    extends: {file: docker/scenarios/restaurant-reverse.yml, service: learner}
    depends_on:
      server: {condition: service_healthy}
    environment: {OSTEND_JID: learner2@server, OSTEND_PEER: teacher2@server}
    volumes:
      - learner2-login:/login
      - learner2-keys:/keys
      - ${OSTEND_RESULTS:-./results}/pair2/learner:/results

  teacher3:
    extends: {file: docker/scenarios/academic.yml, service: teacher}
    depends_on:
      server: {condition: service_healthy}
    environment: {OSTEND_JID: teacher3@server, OSTEND_PEER: learner3@server}
    volumes:
      - teacher3-login:/login
      - teacher3-keys:/keys
      - ${OSTEND_RESULTS:-./results}/pair3/teacher:/results

  learner3:
    extends: {file: docker/scenarios/academic.yml, service: learner}
    depends_on:
      server: {condition: service_healthy}
    environment: {OSTEND_JID: learner3@server, OSTEND_PEER: teacher3@server}
    volumes:
      - learner3-login:/login
      - learner3-keys:/keys
      - ${OSTEND_RESULTS:-./results}/pair3/learner:/results

volumes:
  teacher2-login:
  teacher2-keys:
  learner2-login:
  learner2-keys:
  teacher3-login:
  teacher3-keys:
  learner3-login:
  learner3-keys:
