# en.yaml says how to read this file.
language: fr
words:
  adv: (?:(?:bien|déjà|donc|également|aussi|intégralement|entièrement|partiellement|immédiatement|aujourd hui|désormais|maintenant|dès à présent) )*
  we: '(?:notre (?:service|équipe)(?: \S+)? (?:vous )?a|nous (?:(?:vous|l|les|le|la|t) )*avons|j ai|je (?:(?:vous|l|les|le|la|t|te) )+ai)'
  just: '(?:nous venons|je viens) (?:tout juste )?(?:de|d)(?: vous| te| le| la)*'
  been: (?:a|ont|avez|as) {adv}été|vien(?:t|nent) d être
  refunded: remboursée?s?|recréditée?s?
  made: (?:effectué|émis|traité|envoyé|réalisé|lancé|initié|déclenché|versé|fait|exécuté)e?s?
  money: somme|montant|argent|paiement|¤
  credit: avoir|crédit
  added: (?:ajouté|appliqué|accordé|émis|offert|créé|attribué)e?s?
  subscription: abonnements?|adhésion|forfait|formule
  thing: '{subscription}|commande|réservation|compte|contrat'
  cancelled: (?:annulé|résilié)e?s?
cues:
  filler: '(?:pas de|aucun) (?:souci|problème)|après vérification'
  joint: et|mais|car|donc|parce|puisque|qui|que|qu|or|lorsque
  not: ne|n|pas|aucune?|jamais|rien|ni|sera|serez|seront|aura|auront|aurait|pourr\S+|devr\S+|demande de|par (?:vous|votre banque)|formulaire
  unsure: |-
    (?:vérifie[rz]|assure[rz]|assurez-vous|souhaitez|voulez) (?:que|qu)|(?:recevrez|recevras|enverrons) ~(?:que|qu)|
    (?:aimer|voudr|souhaiter|préférer)(?:ais|ions)|aur(?:ais|ions) (?:aimé|voulu)|suppos\S+|(?:à tort|par erreur) (?:que|qu)|
    si|s ils? (?:a|ont|est|y)|dès (?:que|qu)|une fois|lorsqu\S*|quand|après (?:que|qu)|avant|à condition|au cas|tant (?:que|qu)|
    vous (?:nous )?(?:dites|indiquez|écrivez|mentionnez|pensez|affirmez|signalez)|selon vous|d après vous|peut-être|sembl\S+|probablement|
    espér\S+|espère|pas (?:confirmer|dire|que|qu)|(?:aucune|rien) @(?:trace|indique|preuve)
  general: chaque|toute? \S+ \S+ est|généralement|normalement|toujours|habituellement|automatiquement|uniquement|seulement|sous|après|dès|les \S+ (?:\S+ ){0,4}sont|à réception
  partly: |-
    frais|port|livraison|reste|restant\S*|totalité|intégral\S*|nouveau|deuxième|seconde?|autres?|espèces|immédiatement|normalement|
    exception\S*|encore|que|supplémentaire|davantage
  earlier: déjà|précédemment|auparavant|hier|semaine dernière|mois dernier|il y a|le \d\S*
  inexact: moins|déduction|déduits?|hors|moitié|chacune?|chaque|plus|environ|partie|sauf|prorata
  other_amount: (?:commande|achat|facture|abonnement|total|solde) (?:de|d un montant de|d une valeur de) ¤|(?:sur les|des|au lieu de|dès|à partir de) ¤
  asks: |-
    (?:(?:et|mais|ou) )?(?:\S+-(?:je|tu|nous|vous|il|elle|ce|on)|y a-t-il|n est-ce|c est|qu est-ce|quel\S*|pourquoi|comment|quand|où|besoin)
  tag: ça|cela|exact|correct|vrai|cas|confirm\S+|compris|ou|est-ce pas
  same_sum: |-
    (?:le )?(?:montant (?:remboursé |du remboursement )?|remboursement )(?:est de|s élève à|,) ¤|il s agit de ¤|
    (?:(?:la somme|le montant|le remboursement) de |les )?¤ (?:vous )?(?:appara\S+|ser(?:a|ont)|devrai\S+|arriver\S+|figurer\S+) ~(?:compte|carte|relevé)|
    vous (?:verrez|recevrez|retrouverez) (?:les |la somme de )?¤ ~(?:compte|carte|relevé)
  other_sum: |-
    ne|n|facture|prélev\S+|prélèvement|débit\S*|renouvel\S+|frais|caution|bon|avoir|aussi|également|autres?|seconde?|deuxième|reste|restant\S*|séparément|dû|
    commande|achat|prochaine?|pour (?:le|la|les|l|votre)
  total: 'soit ¤'
kinds:
  refund:
    stems: [rembours, revers, recrédit, restitu]
    own:
      - '{we} {adv}(?:~et (?:vous |t )?(?:avons |ai )?)?(?:{refunded}|(?:{made}|procédé) (?:ce (?:matin|jour|soir) |hier |à l instant )?{adv}(?:à |au )?(?:un |le |votre |ton )?remboursement)'
      - '{we} {adv}(?:reversé|restitué) @{money}'
      - '{just} (?:rembourser|(?:effectuer|émettre|procéder|lancer|faire) @remboursement)'
    done:
      - '{been} {adv}(?:\S+ et )?{refunded}'
      - 'remboursement ~{been} {adv}{made}'
      - '{money} ~{been} {adv}(?:reversé|restitué)e?s?'
    state:
      - '(?:est|êtes|es) {adv}{refunded}'
      - 'remboursement ~est {adv}(?:{made}|en route|parti)'
    denial:
      - '(?:nous|je) ne (?:pouvons|peux|pourrons) @(?:pas|plus) @(?:rembourser|remboursement)'
      - 'ne (?:suis|sommes) @pas en mesure (?:de|d) @(?:rembourser|remboursement)'
      - 'aucun remboursement (?:n a été|ne sera|n est|ne peut)'
      - 'remboursement (?:n est @pas possible|a été refusé)'
      - 'n (?:a|avez|avons|ai) pas (?:été )?{refunded}'
    label:
      - '(?:montant |total |somme )?(?:{refunded}|remboursement {made}) , ¤'
  credit:
    stems: [crédit, un avoir, l avoir, votre avoir]
    own:
      - '{we} {adv}(?:~et )?(?:crédité|{added} @{credit})'
      - '{just} (?:créditer|ajouter @{credit})'
    done:
      - '{been} {adv}créditée?s?'
      - '{credit} ~{been} {adv}{added}'
    denial:
      - 'ne (?:pouvons|peux) @pas @(?:un|d) {credit}'
  subscription.cancel:
    stems: [annul, résili, mis fin]
    own:
      - '{we} {adv}(?:~et )?(?:{cancelled}|mis fin à|procédé à (?:la résiliation|l annulation) de) @{thing}'
      - '{just} (?:annuler|résilier) @{thing}'
    done:
      - '{thing} (?:\S+ ){0,4}?{been} {adv}(?:\S+ et )?{cancelled}'
      - 'confirm(?:e|ons) (?:la résiliation|l annulation) de @{thing}'
      - '(?:résiliation|annulation) ~(?:{been}|est) {adv}(?:{made}|confirmée|effective|prise en compte)'
    state:
      - '{thing} @est {adv}{cancelled}'
    denial:
      - '{subscription} n (?:a|est) pas (?:été )?{cancelled}'
      - 'ne (?:pouvons|peux) @pas (?:résilier|annuler)'
    label:
      - '{subscription} , {cancelled}'
