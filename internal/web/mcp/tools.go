package mcp

import (
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"hopline/internal/auth"
	"hopline/internal/platform/admission"
	"hopline/internal/platform/sliceutil"
	"hopline/internal/web/middleware"
)

var tools = []tool{
	define("create_link", "Create a short link", adds, admission.SmallCall, (*endpoint).createLink,
		"Makes a short link to a URL, and returns it with its short_url. It works at once. Each call makes a new link, and a code is never given out again."),
	define("find_links", "Find links", reads, admission.LargeCall, (*endpoint).findLinks,
		"Lists the workspace's links, newest first, with their clicks over all time. With no arguments it lists them all, a page at a time."),
	define("get_link", "Get a link", reads, admission.SmallCall, (*endpoint).getLink,
		"Returns one link: where it leads, whether it works now, its limits, and its clicks over all time. It counts no click."),
	define("update_link", "Change a link", changes, admission.SmallCall, (*endpoint).updateLink,
		"Changes a link at once, for everyone who has its short URL. Give only what is to change: an argument that is absent or empty keeps its value. "+
			"To take away an expiry or another setting, name it in clear. To stop a link for a while, set disabled."),
	define("delete_link", "Move a link to the trash", changes, admission.SmallCall, (*endpoint).deleteLink,
		"Moves a link to the trash, and its short URL stops working at once. A person can recover it in the dashboard. Its code cannot be used for another link."),
	define("report", "Report on clicks", reads, admission.LargeCall, (*endpoint).report,
		"Counts the clicks, visitors, conversions and revenue of one link, of the links with a tag, or with neither of the whole workspace. "+
			"It covers the last 30 days unless you give a range. It can add a timeline, breakdowns such as by country or channel, and the most clicked links. "+
			"Clicks are those of people: bots are counted apart."),
}

// Tools lists the name of every tool.
func Tools() []string { return sliceutil.Map(tools, func(t tool) string { return t.name }) }

// An effect is what a tool does to links. Clients use it to decide when to ask their user.
type effect int

const (
	reads effect = iota
	adds
	changes
)

type tool struct {
	name  string
	addTo func(*sdk.Server, *endpoint)
}

// define returns a tool whose schemas follow from the types of run. The SDK holds the arguments and the result to them.
func define[In, Out any](name, title string, does effect, work admission.Work, run func(*endpoint, context.Context, auth.Caller, In) (Out, error), description string) tool {
	return tool{name, func(server *sdk.Server, e *endpoint) {
		sdk.AddTool(server, &sdk.Tool{
			Name: name, Title: title, Description: description, InputSchema: schemaOf[In](), OutputSchema: schemaOf[Out](),
			Annotations: &sdk.ToolAnnotations{
				ReadOnlyHint: does == reads, DestructiveHint: new(does == changes), IdempotentHint: does != adds, OpenWorldHint: new(false),
			},
		}, func(ctx context.Context, _ *sdk.CallToolRequest, in In) (_ *sdk.CallToolResult, out Out, _ error) {
			middleware.NameCall(ctx, "tools/call "+name)
			if err := middleware.Call(ctx, work, func(ctx context.Context) (err error) {
				out, err = run(e, ctx, auth.From(ctx), in)
				return err
			}); err != nil {
				return nil, out, explain(ctx, err)
			}
			// The SDK's own text would have \u0026 for each "&", which a model may copy into a URL.
			return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: string(middleware.JSON(out))}}}, out, nil
		})
	}}
}
