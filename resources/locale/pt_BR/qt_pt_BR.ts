<?xml version="1.0" encoding="utf-8"?>
<!-- What Qt's own catalogue lacks. After a change, run pyside6-lrelease on this file. -->
<TS version="2.1" language="pt_BR">
<context>
    <name>QFileDialog</name>
    <message><source>&amp;Look in:</source><translation>&amp;Examinar:</translation></message>
    <message><source>Files of &amp;type:</source><translation>&amp;Tipo de arquivo:</translation></message>
</context>
</TS>
