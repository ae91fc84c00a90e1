package tap

import (
	"github.com/replaydiff/replaydiff/internal/conf"
	"github.com/replaydiff/replaydiff/recorder/internal/service"
	"github.com/replaydiff/replaydiff/recorder/internal/services/declared"
	"github.com/replaydiff/replaydiff/recorder/internal/services/helpdesk"
	"github.com/replaydiff/replaydiff/recorder/internal/services/mail"
	"github.com/replaydiff/replaydiff/recorder/internal/services/model"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stripe"
	"github.com/replaydiff/replaydiff/recorder/internal/services/stub"
)

// services is the one list. A request goes to the first that takes it, so add a new service at the top.
var services = func() []service.Service {
	return []service.Service{
		model.Service(),
		mail.Service{},
		declared.Service{},
		helpdesk.Service(),
		stripe.Service(), // takes all that is left at the proxy's own address
		stub.Service(),   // last, so that a broad stub cannot swallow a refund
	}
}

// Sections returns each service's section of the config, with its defaults. Once they are read, [OpenNetwork] takes them.
func Sections() (sections []conf.Section) {
	for _, s := range services() {
		sections = append(sections, s)
	}
	return sections
}

// each returns, in order, those that have the optional interface T.
func each[T, From any](all []From) (found []T) {
	for _, one := range all {
		if t, ok := any(one).(T); ok {
			found = append(found, t)
		}
	}
	return found
}
