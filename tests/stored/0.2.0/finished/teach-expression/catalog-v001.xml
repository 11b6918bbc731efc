<?xml version="1.0" encoding="UTF-8"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <uri name="file:///stored/inputs/learner.ttl" uri="file:///stored/inputs/learner.ttl"/>
  <uri name="http://example.org/learner" uri="file:///stored/inputs/learner.ttl"/>
</catalog>
