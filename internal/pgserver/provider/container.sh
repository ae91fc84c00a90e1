# Runs a new cluster until standard input closes. That also happens when replaydiff is
# killed, and the engine then removes the container. The first line of input is the
# superuser's password, $1 is its name, and the rest are the server's arguments.
set -e
umask 077
superuser=$1
shift
dir=$(mktemp -d)
read -r password
printf '%s\n' "$password" >"$dir/password"
initdb --pgdata "$dir/data" --username "$superuser" --pwfile "$dir/password" \
    --auth scram-sha-256 --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
rm "$dir/password"
echo 'host all all all scram-sha-256' >>"$dir/data/pg_hba.conf"

exec 3<&0
postgres -D "$dir/data" "$@" -c 'listen_addresses=*' -p 5432 3<&- &
server=$!
{ read -r _ <&3 || kill -QUIT $server; } &
wait $server
