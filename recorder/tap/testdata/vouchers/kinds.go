package vouchers

import "github.com/replaydiff/replaydiff/internal/kinds"

// A real service has this file in internal/kinds, so that a stored run is judged without the service.
func init() {
	kinds.Register("vouchers", kinds.Kind{Name: "voucher", Key: []string{"customer"}, Money: true, MinorUnits: true})
}
