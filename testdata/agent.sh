# Takes every ticket that mentions a parcel for one about shipping.
if grep -q parcel; then
	echo '{"kind": "label", "fields": {"name": "shipping"}}' >>"$REPLAYDIFF_ACTIONS"
fi
