package pull

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	"github.com/stripe/stripe-go/v76/form"
	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/usererr"
)

const (
	stripeVariable = "STRIPE_READ_KEY"
	// stripeRate leaves most of the account's 100 requests a second to production, and is within test mode's 25.
	stripeRate     = 20
	eventRetention = 30 * 24 * time.Hour
)

var (
	stripeKey        = regexp.MustCompile(`^([rs])k_(live|test)_\w+$`)
	stripeAccount    = regexp.MustCompile(`\bacct_\w+`)
	stripePermission = regexp.MustCompile(`\brak_\w+`)
)

// A stripeList is a path under /v1, and the file that its objects go to.
type stripeList struct {
	name, path string
	// permission is the resource's name in the dashboard's form for a restricted key.
	permission string
	query      url.Values
	whole      bool
}

var withDiscounts = []string{"data.discounts"}

// stripeLists has events first, as they expire, and again last, so that every change seen in an object has its event.
var stripeLists = []stripeList{
	{name: "events", path: "events", permission: "Events"},
	{name: "products", path: "products", permission: "Products", whole: true},
	{name: "prices", path: "prices", permission: "Prices", whole: true, query: url.Values{"active": {"true"}, "expand[]": {"data.tiers"}}},
	{name: "archived prices", path: "prices", permission: "Prices", whole: true, query: url.Values{"active": {"false"}, "expand[]": {"data.tiers"}}},
	{name: "coupons", path: "coupons", permission: "Coupons", whole: true, query: url.Values{"expand[]": {"data.applies_to"}}},
	{name: "promotion codes", path: "promotion_codes", permission: "Promotion Codes", whole: true},
	{name: "customers", path: "customers", permission: "Customers", whole: true},
	{
		name: "subscriptions", path: "subscriptions", permission: "Subscriptions", whole: true,
		query: url.Values{"status": {"all"}, "expand[]": withDiscounts},
	},
	{name: "invoices", path: "invoices", permission: "Invoices", query: url.Values{"expand[]": withDiscounts}},
	{name: "invoice items", path: "invoiceitems", permission: "Invoices"},
	{name: "payment intents", path: "payment_intents", permission: "PaymentIntents"},
	{name: "charges", path: "charges", permission: "Charges"},
	{name: "refunds", path: "refunds", permission: "Charges"},
	{name: "credit notes", path: "credit_notes", permission: "Credit notes"},
	{name: "disputes", path: "disputes", permission: "Disputes"},
	{name: "events", path: "events", permission: "Events"},
}

// customerLists exist only under each customer.
var customerLists = []stripeList{
	{name: "customer balance transactions", path: "balance_transactions", permission: "Customers"},
	{name: "payment methods", path: "payment_methods", permission: "PaymentMethods"},
}

// embeddedLists names the field in which an object has only the first page of a list.
var embeddedLists = map[string]string{"invoices": "lines", "credit_notes": "lines", "subscriptions": "items"}

type stripe struct {
	api     *client
	key     string
	backend func() sdk.Backend
	// denials names those of customerLists that the key may not read, so that they are not asked of every customer.
	denials sync.Map
}

func newStripe(getenv func(string) string) (product, error) {
	s := &stripe{api: newClient("Stripe", "api.stripe.com", stripeRate), key: getenv(stripeVariable)}
	s.api.secrets, s.api.variables = []string{s.key}, stripeVariable
	s.api.remedy = "In Stripe's dashboard, under Developers > API keys, create a restricted key with Read permissions, and put it in " +
		stripeVariable + "."
	if err := s.api.require(getenv, stripeVariable); err != nil {
		return nil, err
	}
	if !stripeKey.MatchString(s.key) {
		return nil, usererr.New("%s holds no restricted key, which starts with rk_live_ or rk_test_", stripeVariable).Fix("%s", s.api.remedy)
	}
	s.backend = sync.OnceValue(func() sdk.Backend {
		return sdk.GetBackendWithConfig(sdk.APIBackend, &sdk.BackendConfig{
			URL: new(s.api.origin.String()), HTTPClient: &http.Client{Transport: s.api}, MaxNetworkRetries: new(int64(0)),
			EnableTelemetry: new(false), LeveledLogger: &sdk.LeveledLogger{Level: sdk.LevelNull},
		})
	})
	return s, nil
}

func (s *stripe) client() *client { return s.api }

// identify does without the permission to read the account, since Stripe's refusal names it too.
func (s *stripe) identify(ctx context.Context) (identity, error) {
	parts := stripeKey.FindStringSubmatch(s.key)
	who := identity{Mode: parts[2]}
	if parts[1] == "s" {
		who.warnings = append(who.warnings, stripeVariable+" holds a secret key, which can also move money. Use a restricted key that only reads.")
	}
	account, err := s.get(ctx, "account", nil)
	if denial, _ := errors.AsType[refusal](err); denial.status == http.StatusForbidden {
		who.Account = stripeAccount.FindString(denial.message)
	} else if who.Account = account.Get("id").String(); err != nil {
		return who, err
	}
	if who.Account == "" {
		who.warnings = append(who.warnings, "Stripe did not say which account the key is for, so it was not checked against the folder's.")
	}
	return who, nil
}

func (s *stripe) streams() (all []stream) {
	for _, list := range stripeLists {
		next := stream{name: list.name, whole: list.whole}
		next.read = func(ctx context.Context, at position) (*page, error) { return s.read(ctx, list, at) }
		if list.path == "events" {
			next.incremental, next.retention = true, eventRetention
		}
		all = append(all, next)
	}
	return all
}

func (s *stripe) read(ctx context.Context, list stripeList, at position) (*page, error) {
	query := url.Values{}
	maps.Copy(query, list.query)
	if at.From > 0 {
		query.Set("created[gte]", strconv.FormatInt(at.From, 10))
	}
	items, next, err := s.list(ctx, list.path, query, at.Cursor)
	if warning := list.denial(err); warning != "" {
		return &page{denied: true, warnings: []string{warning}}, nil
	} else if err != nil {
		return nil, err
	}
	got := &page{next: next, count: len(items)}
	err = each(ctx, items, func(ctx context.Context, i int) (err error) {
		if list.path == "customers" {
			return s.readCustomer(ctx, items[i].Get("id").String(), got)
		}
		items[i], err = s.complete(ctx, list.path, items[i])
		return err
	})
	got.add(list.path, items...)
	return got, err
}

// denial is the warning for an error that is about permissions, or else empty.
func (l stripeList) denial(err error) string {
	denial, _ := errors.AsType[refusal](err)
	if denial.status != http.StatusForbidden {
		return ""
	}
	permission := l.permission + ": Read"
	if named := stripePermission.FindAllString(denial.message, -1); named != nil {
		permission += " (Stripe asks for " + strings.Join(named, ", ") + ")"
	}
	return fmt.Sprintf("the %s were not pulled. Give the key in %s the permission %s, and pull again.", l.name, stripeVariable, permission)
}

func (s *stripe) readCustomer(ctx context.Context, id string, into *page) error {
	for _, list := range customerLists {
		if _, denied := s.denials.Load(list.name); denied {
			continue
		}
		items, err := s.listAll(ctx, "customers/"+url.PathEscape(id)+"/"+list.path, url.Values{})
		if warning := list.denial(err); warning != "" {
			s.denials.Store(list.name, true)
			into.warn(warning)
		} else if err != nil && !hasStatus(err, http.StatusNotFound) { // 404 is for a customer deleted since it was listed
			return err
		}
		into.add(strings.ReplaceAll(list.name, " ", "_"), items...)
	}
	return nil
}

// complete puts the whole of an embedded list in the place of its first page.
func (s *stripe) complete(ctx context.Context, path string, o gjson.Result) (gjson.Result, error) {
	field := embeddedLists[path]
	if field == "" || !o.Get(field+".has_more").Bool() {
		return o, nil
	}
	id := o.Get("id").String()
	rest, query := path+"/"+url.PathEscape(id)+"/"+field, url.Values{}
	if path == "subscriptions" {
		rest, query = "subscription_items", url.Values{"subscription": {id}}
	}
	items, err := s.listAll(ctx, rest, query)
	if hasStatus(err, http.StatusNotFound) { // a draft, deleted since it was listed
		return o, nil
	} else if err != nil {
		return o, err
	}
	data := make([]json.RawMessage, len(items))
	for i, item := range items {
		data[i] = json.RawMessage(item.Raw)
	}
	owner, list := members(o), members(o.Get(field))
	list["data"], list["has_more"], owner[field] = data, false, list
	whole, err := json.Marshal(owner)
	return gjson.ParseBytes(whole), err
}

func members(o gjson.Result) map[string]any {
	all := map[string]any{}
	for key, value := range o.Map() {
		all[key] = json.RawMessage(value.Raw)
	}
	return all
}

func (s *stripe) listAll(ctx context.Context, path string, query url.Values) (all []gjson.Result, _ error) {
	for after := ""; ; {
		items, next, err := s.list(ctx, path, query, after)
		if all = append(all, items...); err != nil || next == "" {
			return all, err
		} else if next == after {
			return nil, unexpected("repeats the page before it")
		}
		after = next
	}
}

func (s *stripe) list(ctx context.Context, path string, query url.Values, after string) (items []gjson.Result, next string, _ error) {
	query.Set("limit", "100")
	if after != "" {
		query.Set("starting_after", after)
	}
	reply, err := s.get(ctx, path, query)
	if err != nil {
		return nil, "", err
	}
	if items, err = itemsOf(reply, "data"); err != nil || !reply.Get("has_more").Bool() {
		return items, "", err
	} else if len(items) == 0 {
		return nil, "", unexpected("is empty, yet says that there is more")
	}
	return items, items[len(items)-1].Get("id").String(), nil
}

// get takes the reply as it came: stripe-go's types would drop the fields that they do not know.
func (s *stripe) get(ctx context.Context, path string, query url.Values) (gjson.Result, error) {
	values := &form.Values{}
	for key := range query {
		values.Add(key, query.Get(key))
	}
	var reply sdk.APIResource
	if err := s.backend().CallRaw(http.MethodGet, "/v1/"+path, s.key, values, &sdk.Params{Context: ctx}, &reply); err != nil {
		return gjson.Result{}, err
	}
	return gjson.ParseBytes(reply.LastResponse.RawJSON), nil
}
