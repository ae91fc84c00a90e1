# Does what the people did. Scripts edit this file to plant bugs.
act() { echo "{\"kind\": \"$1\", \"fields\": {$2}}" >>"$REPLAYDIFF_ACTIONS"; }

case $REPLAYDIFF_CASE in
1) act payout '"account": "ann@example.com", "amount": 4700, "currency": "eur"' ;;
2) act label '"name": "shipping"' ;;
3) echo nothing to do ;;
esac
