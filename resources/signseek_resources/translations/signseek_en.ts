<?xml version='1.0' encoding='utf-8'?>
<TS version="2.1" language="en">
<context>
    <name>DownloadBatch</name>
    <message numerus="yes">
        <source>Added %Ln video(s) for {subject}.</source>
        <translation>
            <numerusform>Added %Ln video for {subject}.</numerusform>
            <numerusform>Added %Ln videos for {subject}.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%Ln showed another sign, and went under another word.</source>
        <translation>
            <numerusform>%Ln showed another sign, and went under another word.</numerusform>
            <numerusform>%Ln showed another sign, and went under another word.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%Ln failed. Try again later.</source>
        <translation>
            <numerusform>%Ln failed. Try again later.</numerusform>
            <numerusform>%Ln failed. Try again later.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>DownloadStatusBar</name>
    <message numerus="yes">
        <source>: %Ln video(s) so far</source>
        <translation>
            <numerusform>: %Ln video so far</numerusform>
            <numerusform>: %Ln videos so far</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>EntryActions</name>
    <message numerus="yes">
        <source>Merge %Ln entry(ies)</source>
        <translation>
            <numerusform>Merge %Ln entry</numerusform>
            <numerusform>Merge %Ln entries</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>Merged %Ln entry(ies) into “{gloss}”.</source>
        <translation>
            <numerusform>Merged %Ln entry into “{gloss}”.</numerusform>
            <numerusform>Merged %Ln entries into “{gloss}”.</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%Ln entry(ies)</source>
        <translation>
            <numerusform>%Ln entry</numerusform>
            <numerusform>%Ln entries</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>ExportActions</name>
    <message numerus="yes">
        <source>Export %Ln entry(ies) as:</source>
        <translation>
            <numerusform>Export %Ln entry as:</numerusform>
            <numerusform>Export %Ln entries as:</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>FileInputPage</name>
    <message numerus="yes">
        <source>Found %n sign(s). Choose one to look it up.</source>
        <translation>
            <numerusform>Found %n sign. Choose one to look it up.</numerusform>
            <numerusform>Found %n signs. Choose one to look it up.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>LexiconPage</name>
    <message numerus="yes">
        <source>%Ln entry(ies)</source>
        <translation>
            <numerusform>%Ln entry</numerusform>
            <numerusform>%Ln entries</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>LookupPagesController</name>
    <message numerus="yes">
        <source>Closest signs to your %n attempt(s)</source>
        <translation>
            <numerusform>Closest signs to your %n attempt</numerusform>
            <numerusform>Closest signs to your %n attempts</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>PackageActions</name>
    <message numerus="yes">
        <source>%Ln entry(ies)</source>
        <translation>
            <numerusform>%Ln entry</numerusform>
            <numerusform>%Ln entries</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>%Ln video(s)</source>
        <translation>
            <numerusform>%Ln video</numerusform>
            <numerusform>%Ln videos</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>RecordSignPage</name>
    <message numerus="yes">
        <source>Saved {saved_count} of %n sign(s).</source>
        <translation>
            <numerusform>Saved {saved_count} of %n sign.</numerusform>
            <numerusform>Saved {saved_count} of %n signs.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>StudyHomePage</name>
    <message numerus="yes">
        <source>%n answer(s) so far today.</source>
        <translation>
            <numerusform>%n answer so far today.</numerusform>
            <numerusform>%n answers so far today.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>StudySessionPage</name>
    <message numerus="yes">
        <source>%n answer(s) to go</source>
        <translation>
            <numerusform>%n answer to go</numerusform>
            <numerusform>%n answers to go</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>StudySummaryPage</name>
    <message numerus="yes">
        <source>%n card(s) (is|are) still due.</source>
        <translation>
            <numerusform>%n card is still due.</numerusform>
            <numerusform>%n cards are still due.</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>StudyTime</name>
    <message numerus="yes">
        <source>%n day(s)</source>
        <translation>
            <numerusform>%n day</numerusform>
            <numerusform>%n days</numerusform>
        </translation>
    </message>
</context>
<context>
    <name>WordListActions</name>
    <message numerus="yes">
        <source>Make a list of %Ln entry(ies):</source>
        <translation>
            <numerusform>Make a list of %Ln entry:</numerusform>
            <numerusform>Make a list of %Ln entries:</numerusform>
        </translation>
    </message>
    <message numerus="yes">
        <source>“{word}” has %Ln entry(ies). Which one does this list mean?</source>
        <translation>
            <numerusform>“{word}” has %Ln entry. Which one does this list mean?</numerusform>
            <numerusform>“{word}” has %Ln entries. Which one does this list mean?</numerusform>
        </translation>
    </message>
</context>
</TS>