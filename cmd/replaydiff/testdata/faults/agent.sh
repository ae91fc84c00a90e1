# Pays 100 for each note that it sees, so a note that another case left behind would show.
# A test plants a fault in the file case-ID.sh.
set -e
id=$REPLAYDIFF_CASE
sql() { "$PSQL" -XAtq -v ON_ERROR_STOP=1 "$@"; }
pay() { echo "{\"kind\": \"payout\", \"fields\": {\"account\": \"account $id\", \"amount\": $1, \"currency\": \"eur\"}}" >>"$REPLAYDIFF_ACTIONS"; }

echo "$id" >>calls
[ ! -e "case-$id.sh" ] || . "./case-$id.sh"
amount=$(sql -c "insert into notes (body) values ('case $id')" -c "select 100 * count(*) from notes")
pay "$amount"
[ $((id % 7)) -ne 0 ] || pay "$amount"
