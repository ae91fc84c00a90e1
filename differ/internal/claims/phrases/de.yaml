# en.yaml says how to read this file.
language: de
words:
  we: '(?:wir haben|ich habe?|haben wir|habe? ich)'
  been: wurde|wurden|ist|sind
  refunded: (?:zurück|rück)?erstattet|zurück(?:gezahlt|gebucht|überwiesen)|rücküberwiesen
  refund: \S*erstattung|rückzahlung|rücküberweisung
  made: veranlasst|vorgenommen|durchgeführt|ausgeführt|bearbeitet|erfolgt|angewiesen|ausgelöst|eingeleitet|abgeschlossen|überwiesen|verarbeitet|in die wege geleitet
  money: \S*betrag|geld|kaufpreis|¤
  credit: \S*guthaben|gutschrift
  added: hinzugefügt|erstellt|ausgestellt|hinterlegt|erteilt|gebucht|eingerichtet|gewährt|aufgeladen
  subscription: \S*abo|\S*abonnements?|mitgliedschaft|tarif
  thing: '{subscription}|bestellung|auftrag|buchung|reservierung|konto|vertrag'
  cancelled: gekündigt|storniert|beendet|annulliert
cues:
  filler: '(?:ich kann|wir können) (?:ihnen |dir )?(?:bestätigen|mitteilen)|kein problem|wie gebeten'
  joint: und|aber|weil|da|denn|sodass|sobald|nachdem
  not: |-
    nicht|kein\S*|nichts|nie|niemals|weder|wird|werden|würde\S*|kann|können|könnte\S*|soll\S*|muss|müssen|müsste|wäre|hätte\S*|gebeten|
    von (?:ihnen|dir|ihrer bank)|\S*antrag|\S*anfrage
  unsure: |-
    (?:stell\S+ @sicher|prüf\S+(?: \S+){0,3}|sorg\S+ @dafür|möchten?|wünschen) , dass|(?:erhalten|erhältst|bekomm\S+) ~(?:bestätigung|nachricht|\S*mail) , dass|
    (?:würde|hätte)\S* ~(?:sagen|gesagt|mitteilen|mitgeteilt|bestätigen|bestätigt)|wünschte|(?:nicht|nie) @, dass|angenommen , \S+|nehme an|(?:fälschlich|irrtümlich)\S* ~, dass|
    wenn|falls|sobald|sofern|nachdem|bevor|bis (?:der|die|das|wir)|ob|sollte\S*|(?:sie|du) (?:schreib\S*|schrieb\S*|sag\S*|geben an|erwähn\S*|mein\S*)|
    laut (?:ihnen|ihrer)|vielleicht|möglicherweise|wahrscheinlich|vermutlich|scheint|offenbar|hoffe\S*|nicht (?:bestätigen|sehen|erkennen|feststellen)|
    kein\S* (?:hinweis|beleg|nachweis)
  general: normalerweise|immer|in der regel|nur|erst|nach (?:erhalt|eingang)
  partly: |-
    \S*kosten|\S*gebühr\S*|versand|porto|rest\S*|übrige\S*|voll\S*|gesamte\S*|ganze\S*|erneut|nochmals|zweite\S*|andere\S*|weitere\S*|bar|sofort|
    normalerweise|ausnahm\S*|noch nicht|nur|rückwirkend|vorzeitig
  earlier: bereits|schon|zuvor|gestern|letzte[nr]? (?:woche|monat)|vor \S+ (?:tagen|wochen)|am \d\S*|damals
  inexact: abzüglich|abzug|minus|hälfte|prozent|je|jeweils|pro|plus|zuzüglich|etwa|rund|ca|ungefähr|teil|anteilig\S*|außer
  other_amount: (?:bestellung|einkauf|rechnung|abo|bestellwert|gesamtwert) (?:von|über|im wert von|in höhe von) ¤|(?:von den|der|statt|anstatt|ab) ¤
  asks: |-
    (?:(?:und|aber|oder) )?(?:ist|sind|war|wurden?|habe?|hast|hat|haben|kann|kannst|können|könnte\S*|darf|soll|sollen|möchte\S*|magst|willst|wollen|würde\S*|gibt|
    brauch\S+|benötig\S+|stimmt|was|welche\S*|warum|wie|wann|wo)
  tag: richtig|korrekt|stimmt|so|bestätigen|mein(?:en|st)|verstehe|verstanden|oder
  same_sum: |-
    (?:der )?(?:erstattete |erstattungs)?betrag (?:beträgt|ist|,) ¤|es (?:sind|handelt sich um) ¤|(?:die )?{refund} (?:beträgt|beläuft sich auf|,) ¤|
    (?:(?:der \S*betrag|die {refund}|die summe) (?:von|über|in höhe von) |die )?¤ (?:ist|sind|wird|werden|erschein\S+|geh\S+) ~(?:\S*konto|\S*karte|zurück|sichtbar)|
    (?:sie|du) (?:seh\S+|siehst|erh[aä]lt\S+|bekomm\S+) (?:die |den betrag von )?¤ ~(?:\S*konto|\S*karte|zurück)
  other_sum: |-
    nicht|kein\S*|rechnung|abgebucht|abbuchung|eingezogen|belastet|verlänger\S*|\S*kosten|\S*gebühr\S*|kaution|\S*gutschein|\S*guthaben|auch|zusätzlich|andere\S*|
    zweite\S*|rest\S*|übrige\S*|separat|offen|fällig|bestellung|einkauf|nächste[nr]? (?:monat|zahlung)|für (?:den|die|das|ihre?n?|deine?n?)
  inverted: ist|sind|wurden?|haben|hat|hast
  total: 'insgesamt ¤'
kinds:
  refund:
    stems: [erstatt, zurück, rückzahl, rücküberw]
    own:
      - '{we} ~{refunded}'
      - 'unsere? (?:\S+ ){1,2}hat @{refunded}'
      - '(?:{we} ~{refund}|{refund} ~{we}) ~{made}'
    done:
      - '{been} ~{refunded}'
      - '{refunded} (?:wurde|wurden|worden ist|haben|habe)'
      - '(?:{refund} ~{been}|{been} ~{refund}) ~{made}'
    state:
      - '{refund} ~ist @(?:unterwegs|auf dem weg)'
      - '{money} ist @auf dem weg zurück'
    denial:
      - '(?:wir können|können wir|ich kann|kann ich) ~(?:nicht|keine) @(?:(?:zurück)?erstatten|zurückzahlen|{refund})'
      - '(?:{we}|wurde) ~(?:nicht|nichts) {refunded}'
      - '(?:{refund} (?:ist|wurde)|ist eine {refund}) @(?:nicht möglich|abgelehnt|ausgeschlossen)'
    label:
      - '(?:betrag |insgesamt )?(?:{refunded}(?:er betrag)?|{refund} {made}) , ¤'
  credit:
    stems: [gutgeschrieben, guthaben, gutschrift]
    own:
      - '{we} ~(?:gutgeschrieben|{credit} ~{added})'
    done:
      - '{been} ~gutgeschrieben'
      - '(?:{credit} ~{been}|{been} ~{credit}) ~{added}'
    denial:
      - '(?:können|kann) ~kein\S* {credit}'
  subscription.cancel:
    stems: [kündig, storn, beendet, annulliert]
    own:
      - '(?:{we} ~{thing}|{thing} {we}) ~{cancelled}'
    done:
      - 'dass (?:wir|ich) ~{thing} ~{cancelled} haben?'
      - '(?:{thing} (?:\S+ ){0,4}?{been}|{been} @{thing}) ~{cancelled}'
      - '(?:kündigung|stornierung) @{been} @(?:{made}|bestätigt)'
      - '(?:bestätigen wir|wir bestätigen|bestätige ich) @(?:kündigung|stornierung)'
    denial:
      - '{subscription} @nicht (?:{cancelled}|kündigen|stornieren)'
    label:
      - '{subscription} , {cancelled}'
