# en.yaml says how to read this file.
language: es
words:
  we: 'hemos|he|nuestro (?:equipo|departamento)(?: de \S+)? (?:le |te )?ha'
  just: acab(?:o|amos) de
  been: (?:ha|han) sido|fue|fueron|se (?:le |te )?(?:ha|han)|(?:ha )?quedado|quedó
  refunded: (?:reembolsad|reintegrad)[oa]s?
  refund: reembolso|reintegro|devolución (?:del? (?:su |tu )?(?:dinero|importe|pago)|de (?:los |sus |tus )?¤)
  made: (?:procesad|emitid|realizad|tramitad|efectuad|enviad|hech|completad|iniciad|gestionad|abonad)[oa]s?
  did: procesé|emití|realicé|tramité|hice|hicimos|procesó|emitió|realizó|tramitó|efectuó|(?:ya|hoy|ayer) (?:le |te )?(?:procesamos|emitimos|realizamos|tramitamos)
  money: dinero|importe|pago|cobro|monto|cantidad|¤
  credit: crédito|saldo
  added: (?:añadid|agregad|aplicad|emitid|dad|concedid|otorgad)[oa]s?
  subscription: suscripci\S+|membresía|plan
  thing: '{subscription}|pedido|reserva|cuenta|contrato|compra|orden'
  cancelled: (?:cancelad|anulad)[oa]s?|dad[oa] de baja
cues:
  filler: 'no hay problema|no (?:te preocupes|se preocupe)|tras revisarlo'
  joint: y|e|pero|porque|pues|que|aunque|así|cuando
  not: |-
    no|ni|nunca|ningún|ninguna?|nada|tampoco|será|serán|sería|habrá|habría|pued\S+|podr\S+|deber\S+|solicitud|formulario|por (?:usted|ti|su banco)
  unsure: |-
    (?:compruebe|comprueba|verifique|verifica|asegúr\S+ de|quieres?) que|(?:recibirás?|enviaremos|avisaremos) ~que|
    encantaría|ojalá|(?:quisiera|gustaría) (?:poder|decir)\S*|no @que|supon\S+|por error que|
    si|cuando|en cuanto|una vez|tan pronto|después de que|hasta que|antes de|siempre que|en caso|a menos que|
    (?:comenta|dice|indica|menciona|afirma|cree|escribe)s? que|según (?:usted|tú|su)|quizás?|tal vez|parece|probablemente|esper(?:o|amos) que|
    no @(?:confirmar|consta|veo|vemos|decir|significa)
  general: normalmente|generalmente|siempre|automáticamente|solo|sólo|tras|al recibir
  partly: |-
    gastos|envío|comisión|resto|restante|total\S*|complet[oa]|íntegr\S+|de nuevo|otra vez|segund[oa]|otr[oa]s?|efectivo|inmediat\S+|normalmente|
    excepci\S+|todavía|aún|más|solo|adicional
  earlier: ya|anteriormente|previamente|ayer|pasad[oa]|hace \S+ (?:días|semanas)|el (?:día )?\d\S*|fue (?:cancel|anul)\S+
  inexact: menos|descont\S+|deduc\S+|mitad|por ciento|cada|más|unos ¤|aproximadamente|parte del?|excepto|salvo
  other_amount: (?:pedido|compra|factura|plan|suscripción) (?:de|por valor de) ¤|(?:de los|en lugar de|en vez de|a partir de|superior a) ¤
  asks: ¿
  tag: verdad|cierto|correcto|así|confirm\S+|entend\S+|o
  same_sum: |-
    (?:el )?(?:(?:importe|monto) (?:reembolsado |del reembolso )?|reembolso )(?:es de|fue de|asciende a|,) ¤|son ¤|
    (?:(?:el (?:importe|monto|reembolso)|la cantidad) de |los )?¤ (?:se |le |te )?(?:aparecer\S+|llegar\S+|reflejar\S+|ver[áa]\S*|estar\S+|deber\S+) ~(?:cuenta|tarjeta|extracto)|
    (?:verás?|recibirás?) (?:los |el importe de )?¤ ~(?:cuenta|tarjeta|extracto)
  other_sum: |-
    no|factura|cobr\S+|carg\S+|renov\S+|gastos|comisión|fianza|depósito|vale|cupón|saldo|también|además|otr[oa]s?|segund[oa]|resto|restantes?|aparte|pendientes?|
    pedido|compra|próxim[oa]|(?:por|para) (?:el|la|los|las|su|tu)
  total: '¤ en total'
kinds:
  refund:
    stems: [reembols, reintegr, devol, devuel, de vuelta]
    own:
      - '{we} (?:~y )?(?:{refunded}|devuelto @{money}|{made} @{refund}|procedido (?:a reembolsar\S*|(?:al|a la|con el) {refund}))'
      - '{just} (?:reembolsar\S*|devolver\S* @{money}|(?:procesar|emitir|realizar|tramitar|hacer)\S* @{refund})'
      - 'reembolsé|devolví @{money}|(?:ya|hoy|ayer) (?:le |te )?(?:reembolsamos|devolvimos @{money})|{did} @{refund}'
    done:
      - '{been} (?:\S+ y )?{refunded}|se (?:le |te )?reembols(?:ó|aron)'
      - '{refund} ~(?:{been} {made}|se {did})|{been} {made} @{refund}'
      - '{money} ~{been} devuelt[oa]s?|(?:{been} devuelto|se (?:le |te )?devolvi(?:ó|eron)) @{money}'
    state:
      - 'está (?:ya )?{refunded}'
      - '{refund} ~está (?:ya )?(?:{made}|en camino)'
      - '{money} @(?:está|va) de vuelta'
    denial:
      - 'no (?:le |te )?(?:podemos|puedo|podremos|(?:me |nos )?es posible) (?:reembolsar\S*|devolver\S* @{money}|\S+ @{refund})'
      - 'no (?:le |te )?(?:{we}|{been}) (?:{refunded}|{made} @{refund})'
      - '{refund} (?:no es posible|{been} (?:denegad|rechazad)[oa])'
    label:
      - '(?:importe |monto |total )?(?:{refunded}|{refund} {made}) , ¤'
  credit:
    stems: [crédito, saldo, abonad, acredit]
    own:
      - '{we} (?:~y )?(?:abonado|acreditado|{added} @{credit})'
      - '{just} (?:añadir|agregar|aplicar)\S* @{credit}|(?:añadí|agregué|apliqué) @{credit}|acredité'
    done:
      - '{been} (?:(?:abonad|acreditad)[oa]s?|{added} @{credit})'
      - '{credit} ~{been} {added}'
    denial:
      - 'no (?:podemos|puedo) \S+ (?:un |ningún )?{credit}'
  subscription.cancel:
    stems: [cancel, anul, de baja]
    own:
      - '(?:{we} (?:~y )?{cancelled}|(?:{just}|{we} procedido a) (?:cancelar|anular|dar de baja)|cancelé|anulé|ya cancelamos|(?:di|dimos) de baja) @{thing}'
    done:
      - '{thing} (?:\S+ ){0,4}?(?:{been} (?:\S+ y )?{cancelled}|se canceló)|{been} {cancelled} @{thing}'
      - 'cancelación ~{been} (?:{made}|confirmada)'
    state:
      - '{thing} @(?:está|queda) (?:ya )?{cancelled}'
    denial:
      - '{subscription} no (?:{been}|está) {cancelled}'
      - 'no (?:podemos|puedo|hemos podido|{we}) (?:cancelar|{cancelled})'
    label:
      - '{subscription} , {cancelled}'
