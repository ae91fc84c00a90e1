#!/bin/sh
# Stands in for initdb: the first cluster is the real one's, and later ones are copies of it with their own password.
set -e
here=$(dirname "$0")
for word; do
    case $option in
    --pgdata) data=$word ;;
    --username) user=$word ;;
    --pwfile) password=$(cat "$word") ;;
    esac
    option=$word
done

first=$here/clusters/$(id -u)
if [ -e "$first" ]; then
    cp -Rp "$first/." "$data"
    echo "alter role $user password '$password'" | "$here/postgres" --single -F -D "$data" -c shared_buffers=1MB postgres
else
    "$here/real/initdb" "$@"
    cp -Rp "$data" "$first.$$"
    ln -sn "$first.$$" "$first" 2>/dev/null || true # another test was quicker
fi
