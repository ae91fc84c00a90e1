package tap

import (
	"testing"

	"github.com/replaydiff/replaydiff/recorder/internal/service"
)

// AddService puts one more line at the top of the list, until the test ends.
func AddService(t *testing.T, line func() service.Service) {
	others := services
	services = func() []service.Service { return append([]service.Service{line()}, others()...) }
	t.Cleanup(func() { services = others })
}
