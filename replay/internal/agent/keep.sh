#!/bin/sh
# Stands in for a runtime on the agent's PATH. It gives replaydiff's variables back to a
# program that was started without them, and runs the real one.

# keep NAME VALUE SEPARATOR sets a variable that is missing, or puts VALUE in front of a list.
keep() {
	eval "replaydiff_given=\${$1-}"
	if [ -z "$replaydiff_given" ]; then
		export "$1=$2"
	elif [ -n "$3" ]; then
		export "$1=$2$3$replaydiff_given"
	fi
}

if [ -z "${REPLAYDIFF_KEPT-}" ]; then
	# KEPT
fi

# This folder leaves the PATH, or a version manager's own stand-in could lead back here.
PATH=:$PATH:
while [ "${PATH#*:"${0%/*}":}" != "$PATH" ]; do
	PATH=${PATH%%:"${0%/*}":*}:${PATH#*:"${0%/*}":}
done
PATH=${PATH#:}
PATH=${PATH%:}
exec "${0##*/}" "$@"
