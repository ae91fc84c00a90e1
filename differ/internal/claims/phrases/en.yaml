# Each entry is an RE2 expression over a sentence's words, which are in lower case and split at apostrophes.
# ¤ is an amount, and a comma any punctuation. ~ skips up to ten words or amounts in brackets, and @ up to three. {name} is an entry of words.
language: en
words:
  adv: |-
    (?:(?:just|now|already|also|therefore|successfully|fully|partially|partly|today|since|gladly|happily|personally|indeed|then|immediately|
    of course|all|both|promptly|manually|previously|recently|actually|gone ahead and|went ahead and|been able to|managed to) )*
  we: '(?:we|i|our (?:\S+ )?team)(?: have| ve| has)?'
  been: (?:(?:has|have|s|ve) {adv}been|was|were|got)
  is: is|are|s|re
  made: issued|processed|sent|made|initiated|submitted|completed|applied|given|granted|put through|paid|credited|posted|started|released|arranged
  a: (?:(?:you|a|an|the|your|this|that|both|two|another|full|partial|complete|requested|small|goodwill|one-time|courtesy|store|account|¤) )*
  money: money|funds|amount|payment|charge|¤|purchase price|difference
  refunded: refunded|reimbursed|paid (?:you )?back|repaid
  credit: 'credit(?: note)?'
  subscription: subscriptions?|memberships?|plans?|renewal|auto-renewal
  thing: '{subscription}|orders?|bookings?|reservation|account|trial|contract|purchase'
  cancelled: cancell?ed|terminated
  cannot: (?:(?:can|couldn|won|don|didn|haven) t|cannot|(?:can|could|will|do|did|have) not|can no longer|(?:are|am|re|m|were|was) (?:\S+ )?(?:unable|not able) to)
cues:
  # filler is a stock phrase that changes nothing, though it has a word of another cue.
  filler: '(?:i|we) (?:can|(?:would|d) like to) (?:confirm|let you know|inform you)(?: that)?|no (?:problem|worries)'
  # joint parts two clauses.
  joint: and|but|so|because|since|which|that|who|as|while|though|although|when|once|if|after|before
  # not spoils a claim in its clause.
  not: |-
    not|\S+n t|cannot|no|never|nothing|none|neither|nor|will|ll|would|could|should|might|must|can|may (?:have|be)|to be|to get|to have|
    yet|request (?:for|to)|refund (?:request|form|policy|label|instructions|link|claim|application)|(?:added|applied|sent|put) {a}credit card|
    to (?:our|the|my) (?:\S+ )?(?:team|department|manager|supervisor)|for (?:approval|review)|
    by (?:you|your|the bank|paypal|the seller)|other customers|many customers
  # unsure makes what follows a condition, hearsay or a guess.
  unsure: |-
    (?:most|many|some) (?:orders|customers|people)|
    (?:would|d) (?:love|prefer|rather|have)|(?:like|want|wanted) to (?:be able to |tell you|say)\S*|(?:not|\S+n t|never) @that|suppose|imagine|assum\S+|mistaken\S*|(?:wrongly|incorrectly) \S+ (?:you )?that|
    if|once|when|whenever|as soon as|unless|until|till|after(?: \S+){1,3} (?:has|have|is|are|ve)|before|whether|provided|in case|assuming|
    you (?:\S+ )?(?:say|said|mention\S*|wr[io]te|told|claim\S*|state\S*|believe\S*|th(?:ink|ought)|report\S*|expect\S*)|according to|
    seems?|appears? (?:that|to)|looks like|perhaps|maybe|probably|hope|wish|(?:check|verify|ensure|make sure|know) that|
    (?:not|cannot|\S+n t|no) @(?:confirm|see|say|find|record|sign|evidence|indication|mean|true|show|think)|says?|saying|
    (?:will|ll) @(?:confirm\S*|notif\S*|e?mail|message|know)
  # general makes the present tense a rule or a promise.
  general: |-
    usually|normally|typically|generally|always|automatically|only|policy|upon|after|on receipt|
    (?:orders|items|returns|refunds|purchases|subscriptions|plans|payments|products|credits|fees|costs) (?:\S+ ){0,6}are|(?:refunded|processed|issued|cancell?ed) (?:with)?in \d\S*
  # partly narrows a denial to something else than what was done.
  partly: |-
    shipping|postage|delivery|fees?|rest|remain\S*|full|fully|whole|entire|more|further|additional|second|again|twice|other|another|cash|
    immediately|instantly|early|retroactively|previous|earlier|normally|usually|generally|first|initially|sorry (?:that )?(?:you|your|this)|except\S*|yet|different|only|beyond|older
  # earlier dates an action before the case.
  earlier: already|previously|earlier|ago|yesterday|last (?:week|month|year)|(?:was|were) (?:cancell?ed|credited)|back in|on (?:the )?\d\S*|on \S+ \d\S*|on \S+day|records?|see|shows?
  # inexact leaves the reader to work the sum out.
  inexact: minus|less|except|excluding|half|percent|each|per|apiece|plus|(?:about|around) ¤|roughly|approximately|up to|part of|portion of|share of
  # other_amount is not the action's own.
  other_amount: |-
    ¤ (?:\S+ )?(?:order|purchase|plan|subscription|invoice|bill|minimum)|(?:order|purchase|invoice|(?:order|the|your) total|balance|bill) (?:of|was|is|to|worth) ¤|
    (?:on|for) (?:the|your|that) ¤ [^ ,]+|(?:out of|of the|of your|from the|from your|instead of|rather than|over|above|leaving|worth|balance) (?:original )?¤
  # asks starts a clause that is a question, and tag makes that question a call for agreement.
  asks: |-
    (?:(?:so|and|but|or) )?(?:is|are|am|was|were|do|does|did|have|has|can|could|would|will|shall|should|may|\S+n t|what|which|why|how|when|where|who|anything)
  tag: right|correct|true|so|case|mean|confirm|understand|understood|or
  # same_sum starts a clause that gives the amount of a payment told of before, and other_sum shows that it is another.
  same_sum: |-
    (?:the |your )?(?:refund(?:ed)? (?:amount |total )?|amount (?:refunded )?)(?:is|was|comes to|,) ¤|it (?:s|is) for ¤|
    (?:(?:the|your) )?(?:(?:full|total) )?(?:(?:amount|sum|refund) of )?¤ (?:refund )?(?:will|should|is) @(?:back|appear|show|arrive|reach|land|returned|on its way)|
    you (?:ll|will|should) (?:see|receive|get|have) (?:the |your )?¤ (?:back|on your (?:card|statement)|in your)
  other_sum: |-
    not|\S+n t|invoice|bill\S*|charge\S*|renew\S*|fees?|shipping|deposit|hold|voucher|coupon|gift|points|credit(?: note| balance)? (?:on|in|to)|(?:as|store) @credit|
    also|other|another|second|rest|remaining|separate\S*|due|owe\S*|order|purchase|next (?:month|payment)|for (?:the|your)
  # inverted starts a sentence that is a condition without "if".
  inverted: should|had|were
  # total follows a claim and a comma, and gives its amount.
  total: 'for a total of ¤|¤ in (?:total|all)|totall?ing ¤'
kinds:
  refund:
    # One of the stems must be in the sentence.
    stems: [refund, reimburs, repaid, back, revers, returned]
    # own is in the first person, done in a past tense, and state in the present. label is a line of a summary.
    own:
      - '{we} {adv}(?:~and {adv})?{refunded}'
      - '{we} {adv}(?:~and {adv})?(?:{made}|issue|process) {a}(?:refunds?|reimbursement)'
      - '(?:we|i) (?:was|were) able to (?:refund|(?:issue|process) {a}refund)'
      - '{we} {adv}(?:~and {adv})?(?:sent|put|paid|given|transferred|credited|wired) @{money} back'
      - '{we} {adv}(?:~and {adv})?(?:returned|reversed|sent back|given back) {a}(?:\S+ )?{money}'
    done:
      - '{been} {adv}(?:~and {adv})?{refunded}'
      - '(?:refunds?|reimbursement)(?: (?:of|for|on|to) ~| ){been} {adv}(?:approved and )?{made}'
      - 'refund(?: (?:of|for) ~| )(?:has |have )?{adv}(?:gone|went) through'
      - '{money} @{been} {adv}(?:returned to (?:you|your)|reversed|(?:sent|put|transferred|credited) back)'
      - 'refund (?:of ¤ )?(?:issued|processed|completed)'
    state:
      - '{is} {adv}{refunded}'
      - 'refund(?: (?:of|for) ~| ){is} {adv}(?:complete|done|processed|issued|on (?:its|the) way)'
      - '{money} {is} {adv}(?:on (?:its|the|their) way back|back (?:on|in) your)'
    denial:
      - '{we} {adv}(?:unfortunately )?{cannot} (?:be able to )?(?:refund|refunded|reimburse|(?:issue|offer|give|process|provide|make|approve|{made}) {a}(?:any )?refund)'
      - 'no refund (?:has been|was|will be|can be|is) (?:{made}|possible|due)'
      - '(?:this|your) @(?:is not|isn t) (?:eligible for a refund|refundable)'
      - '(?:this|your|you) @(?:(?:has|have) not|hasn t|haven t) been refunded'
      - 'refund (?:request )?(?:{been} (?:denied|declined|rejected)|is not possible|isn t possible)'
    label:
      - '(?:amount |total )?(?:refunded|refund (?:issued|processed|sent)) , ¤'
  credit:
    stems: [credit]
    own:
      - '{we} {adv}(?:~and {adv})?credited'
      - '{we} {adv}(?:~and {adv})?(?:{made}|added|put|placed|gave) {a}(?:(?:of|in) {a})?{credit}'
    done:
      - '{been} {adv}credited'
      - '{credit}(?: (?:of|for) ~| ){been} {adv}(?:{made}|added)'
    state:
      - '{credit}(?: of ¤)? is now (?:on|in|available)'
    denial:
      - '{we} {cannot} (?:credit|(?:issue|offer|give|add|apply) {a}(?:any )?credit)'
  subscription.cancel:
    stems: [cancel, terminat, ended, stopped, closed]
    own:
      - '{we} {adv}(?:~and {adv})?(?:{cancelled} (?:@{thing}|it)|(?:ended|stopped|closed) (?:your|the) (?:\S+ )?{subscription})'
      - '{we} {adv}(?:processed|completed|confirmed) (?:your|the) cancell?ation'
    done:
      - '{thing} (?:\S+ ){0,4}?{been} {adv}(?:\S+ and )?{cancelled}'
      - 'cancell?ation(?: of ~| ){been} {adv}(?:processed|completed|confirmed)'
    state:
      - '{thing} @{is} {adv}{cancelled}'
      - 'cancell?ation is {adv}(?:complete|confirmed|done)'
    denial:
      - '{we} {cannot} (?:cancel|{cancelled})'
      - '{subscription} (?:has not|hasn t|was not|wasn t|is not|isn t|cannot|can t) (?:been |be )?{cancelled}'
    label:
      - '{subscription} (?:status )?, {cancelled}'
