package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"unicode/utf8"

	"github.com/spf13/pflag"
)

func defineShorten(flags *pflag.FlagSet) clientAction {
	input := fields{}
	input.text(flags, "alias", "The `CODE` to use in place of a generated one.")
	input.text(flags, "domain", "The verified `HOST` to put the link on.")
	input.text(flags, "title", "The link's `TITLE`.")
	input.tags(flags, "A `TAG` for the link. Repeat it for more.")
	input.text(flags, "external-id", "Your own `ID` for the link.")
	input.text(flags, "expires-at", "The `TIME` when the link ends, such as 2030-01-31T09:00:00Z.")
	input.number(flags, "expires-in-days", "End the link after `N` days.")
	input.number(flags, "max-clicks", "End the link after `N` clicks.")
	reuse := flags.Bool("reuse", false, "Give the link that this URL already has, if there is one.")
	asJSON := flags.Bool("json", false, "Print the whole link as JSON.")

	return func(ctx context.Context, server *client, console Console, args []string) error {
		if len(args) != 1 {
			return usage("write `hopline shorten URL` with one URL, in quotes; `hopline import` takes a list")
		}
		if !utf8.ValidString(args[0]) {
			return usage("the URL is not UTF-8")
		}
		input["long_url"], input["reuse_existing"] = args[0], *reuse
		var answer json.RawMessage
		if err := server.call(ctx, shortRetryLimit, http.MethodPost, "/links", input, &answer); err != nil {
			return err
		}
		var made struct {
			ShortURL string `json:"short_url"`
		}
		if json.Unmarshal(answer, &made) != nil || made.ShortURL == "" {
			return fmt.Errorf("%s answered with no short URL; check HOPLINE_BASE_URL", server.base)
		}
		line := made.ShortURL
		if *asJSON {
			line = string(answer)
		}
		_, err := fmt.Fprintln(console.Out, line)
		return err
	}
}
