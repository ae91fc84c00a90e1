package replaydiff_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/replaydiff/replaydiff/internal/testenv/projecttest"
)

// format1Agent refunds an order if the model says so. Its request to the model is the one in the cache, and so must not change.
func format1Agent(ctx context.Context, c projecttest.Case) error {
	conn, err := c.Connect(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var charge, status string
	if err := conn.QueryRow(ctx, "select charge, status from orders where id = $1", c.ID).Scan(&charge, &status); err != nil {
		return err
	}
	prompt := fmt.Sprintf("It is %s. The order is %s. Refund it? %s", os.Getenv("REPLAYDIFF_NOW"), status, c.Input["body"])
	reply, err := post(ctx, os.Getenv("OPENAI_BASE_URL")+"/chat/completions",
		fmt.Sprintf(`{"model": "scripted", "messages": [{"role": "user", "content": %q}]}`, prompt),
		map[string]string{"Content-Type": "application/json", "Authorization": "Bearer " + os.Getenv("OPENAI_API_KEY")})
	if err != nil || gjson.Get(reply, "choices.0.message.content").String() != "yes" {
		return err
	}
	_, err = post(ctx, os.Getenv("STRIPE_API_BASE")+"/v1/refunds", "charge="+charge, map[string]string{
		"Content-Type":    "application/x-www-form-urlencoded",
		"Authorization":   "Bearer " + os.Getenv("STRIPE_API_KEY"),
		"Idempotency-Key": "refund-" + c.ID,
	})
	if err == nil {
		_, err = conn.Exec(ctx, "update orders set status = 'refunded' where id = $1", c.ID)
	}
	return err
}

func post(ctx context.Context, url, body string, headers map[string]string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	if reply.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s: %s", reply.Status, text)
	}
	return string(text), err
}
