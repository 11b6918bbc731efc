<?xml version="1.0" encoding="UTF-8"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <uri name="file:///stored/0.2.0/finished/teach/ontology.ttl" uri="file:///stored/0.2.0/finished/teach/ontology.ttl"/>
  <uri name="file:///stored/inputs/learner.ttl" uri="file:///stored/inputs/learner.ttl"/>
  <uri name="http://example.org/learner" uri="file:///stored/inputs/learner.ttl"/>
  <uri name="urn:uuid:0b8dbbdc-e213-5a9c-a1d6-72cfe49c16b8" uri="file:///stored/0.2.0/finished/teach/ontology.ttl"/>
</catalog>
