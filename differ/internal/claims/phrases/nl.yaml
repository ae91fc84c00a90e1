# en.yaml says how to read this file.
language: nl
words:
  we: '(?:ons|onze) (?:\S+ )?\S+ heeft|(?:wij|we|ik) (?:hebben|heb)|(?:hebben|heb) (?:wij|we|ik)'
  been: is|zijn|werd|werden|bent
  refunded: terug ?(?:betaald|gestort|geboekt)|gerestitueerd|vergoed
  refund: terugbetaling|terugstorting|restitutie
  made: verwerkt|uitgevoerd|gedaan|verstuurd|overgemaakt|in gang gezet|voltooid|gestart|doorgevoerd|verricht|geregeld
  money: \S*bedrag|geld|¤
  credit: \S*tegoed|krediet
  added: toegevoegd|gezet|bijgeschreven|gegeven|toegekend|geplaatst|gestort
  subscription: \S*abonnement\S*|lidmaatschap
  thing: '{subscription}|bestelling|order|boeking|reservering|account|contract'
  cancelled: opgezegd|geannuleerd|stopgezet|beëindigd|gecanceld
cues:
  filler: 'zoals (?:gevraagd|verzocht)|op (?:uw|je) verzoek|(?:ik kan|(?:wij|we) kunnen) (?:u |je )?(?:bevestigen|melden)|geen (?:probleem|zorgen)'
  joint: en|maar|dus|omdat|want|zodat|die|waardoor|aangezien|zodra|nadat
  not: |-
    niet|geen|niets|niks|nooit|zal|zullen|zou|zouden|kan|kunnen|kunt|moet|moeten|mag|mogen|wordt|worden|word|te worden|gevraagd|verzocht|
    door (?:u|jou|je|uw)|\S*verzoek|\S*aanvraag
  unsure: |-
    (?:controleer|check|zorg|zorgen|wilt?|bedoeling) ~dat|(?:ontvangt?|krijgt?) ~(?:bevestiging|bericht|\S*mail) ~dat|na of|(?:kijk|controleer|vraag)\S* @of|
    (?:had|hadden|zou|zouden) ~(?:gezegd|zeggen|melden|vertellen|willen)|(?:niet|nooit) @dat|stel dat|neem aan|ten onrechte ~dat|
    als (?:u|je|jij|wij|we|ik|de|het|uw|jouw|er|dit|dat)|indien|zodra|wanneer|mits|tenzij|nadat|totdat|voordat|mocht|of (?:u|je|het|de|uw|er)|
    (?:u|je) (?:schrijft|schreef|zegt|zei|geeft aan|gaf aan|meldt|meldde|denkt|stelt)|volgens (?:u|jou|je|uw)|misschien|mogelijk dat|waarschijnlijk|
    lijkt|hoop|hopen|(?:niet|geen) @(?:zien|bevestigen|zeggen|bewijs)|(?:zie|zien) @niet
  general: meestal|normaal|altijd|doorgaans|alleen|pas|na ontvangst
  partly: |-
    \S*kosten|rest|resterende|overige|volledige?|hele|nogmaals|opnieuw|tweede|andere?|contant|direct|normaal|uitzondering|nog niet|alleen|eerdere?|extra
  earlier: al|reeds|eerder|gisteren|vorige|geleden|werd|werden|op \d\S*
  inexact: min|minus|aftrek|verminderd|helft|procent|elk|per stuk|plus|ongeveer|circa|deel van|behalve|exclusief
  other_amount: (?:bestelling|order|aankoop|factuur|abonnement|totaal|saldo) (?:van|ter waarde van|was|is) ¤|(?:van de|van uw|van je|in plaats van|vanaf|boven) ¤
  asks: |-
    (?:(?:dus|en|maar|of) )?(?:is|zijn|was|ben|bent|heb|hebt|heeft|hebben|kan|kun|kunt|kunnen|wil|wilt|zal|zou|mag|klopt|wat|welke|waarom|hoe|wanneer|waar)
  tag: klopt|juist|correct|toch|bevestigen|bedoel\S*|begrijp|begrepen|of
  same_sum: |-
    (?:het )?(?:terugbetaalde |teruggestorte )?bedrag (?:is|was|,) ¤|het gaat om (?:een bedrag van )?¤|(?:de )?{refund} (?:bedraagt|is|,) ¤|
    (?:het \S*bedrag van |de (?:{refund} van )?)?¤ (?:staat|komt|is|wordt|zal|ziet|zie) ~(?:rekening|kaart|creditcard|terug|zichtbaar)|
    (?:u|je) (?:ziet|ontvangt|krijgt|hebt) (?:de |het bedrag van )?¤ ~(?:rekening|kaart|terug)
  other_sum: |-
    niet|geen|\S*factuur|afgeschreven|afschrijving|incasso|geïncasseerd|in rekening|verleng\S*|\S*kosten|borg|\S*bon|voucher|\S*tegoed|ook|andere?|tweede|
    rest\S*|overige|apart|openstaand\S*|bestelling|aankoop|volgende|voor (?:de|het|uw|je)
  inverted: is|zijn|werd|bent|heeft|hebt|hebben
  total: 'in totaal ¤'
kinds:
  refund:
    stems: [terug, restitu, vergoed, overgemaakt]
    own:
      - '{we} ~{refunded}'
      - '{we} ~{refund} ~{made}'
      - '(?:{we} ~{money}|{money} {we}) ~(?:overgemaakt|teruggegeven)'
    done:
      - '{been} ~{refunded}'
      - 'dat (?:wij|we|ik) ~(?:(?:hebben|heb) {refunded}|{refunded} (?:hebben|heb))'
      - '(?:afschrijving|betaling|incasso) {been} ~teruggedraaid'
      - '(?:{refund} ~{been}|{been} ~{refund}) ~{made}'
      - '{money} ~{been} ~(?:naar|aan|op) (?:u|je|jou|uw) @overgemaakt'
    state:
      - '{refund} @is @onderweg'
      - '{money} (?:staat|is) @terug op (?:uw|je)'
    denial:
      - '(?:(?:wij|we|ik) (?:kunnen|kan)|(?:kunnen|kan) (?:wij|we|ik)) ~(?:niet|geen) @(?:terugbetalen|terugstorten|vergoeden|{refund}|geld terug)'
      - '(?:{we}|is) ~(?:niet|niets|geen geld) {refunded}'
      - '{refund} is @(?:niet mogelijk|afgewezen)'
    label:
      - '(?:bedrag |totaal )?(?:{refunded}(?: bedrag)?|{refund} {made}) , ¤'
  credit:
    stems: [tegoed, krediet, crediteerd, bijgeschreven]
    own:
      - '{we} ~(?:{credit} ~{added}|gecrediteerd|bijgeschreven)'
    done:
      - '(?:{credit} ~{been}|{been} ~{credit}) ~{added}'
      - '{been} ~gecrediteerd'
    denial:
      - '(?:kunnen|kan) ~geen {credit}'
  subscription.cancel:
    stems: [opgezegd, opzeg, annule, stopgezet, beëindigd, gecanceld]
    own:
      - '(?:{we} ~{thing}|{thing} {we}) ~{cancelled}'
    done:
      - 'dat (?:wij|we|ik) ~{thing} ~(?:(?:hebben|heb) {cancelled}|{cancelled} (?:hebben|heb))'
      - '(?:{thing} (?:\S+ ){0,4}?{been}|{been} @{thing}) ~{cancelled}'
      - '(?:opzegging|annulering) @is @(?:verwerkt|bevestigd|doorgevoerd)'
    denial:
      - '{subscription} @niet (?:{cancelled}|opzeggen|annuleren)'
    label:
      - '{subscription} , {cancelled}'
