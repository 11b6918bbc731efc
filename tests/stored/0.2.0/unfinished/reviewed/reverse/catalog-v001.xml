<?xml version="1.0" encoding="UTF-8"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <uri name="file:///stored/inputs/teacher.ttl" uri="file:///stored/inputs/teacher.ttl"/>
  <uri name="http://example.org/teacher" uri="file:///stored/inputs/teacher.ttl"/>
</catalog>
