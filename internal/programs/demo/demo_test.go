//go:build full

package demo_test

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	otherclient "github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	othermcp "github.com/mark3labs/mcp-go/mcp"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest"
	"github.com/ambitworks/ambit/internal/platform/config"
	"github.com/ambitworks/ambit/internal/programs/demo"
)

func TestMain(m *testing.M) { ambittest.Main(m) }

// playOn runs the story on a test's deployment, and returns its narrative and the worker's log.
func playOn(t *testing.T, stack *ambittest.Stack, options demo.Options) string {
	t.Helper()
	var told ambittest.Transcript
	options.Once = true
	options.URL = stack.URL
	options.Settings = stack.Config
	options.Out = &told
	options.Log = slog.New(slog.NewTextHandler(&told, &slog.HandlerOptions{Level: slog.LevelDebug}))
	report, err := demo.Run(t.Context(), options)
	if err != nil {
		t.Fatalf("%v\n%s", err, &told)
	}
	if report.OrderNumber != "SO-1001" || report.GrantedActions < 30 || report.DeletedItem == "" || report.AuditEvents <= report.GrantedActions {
		t.Errorf("%+v", report)
	}
	return told.String()
}

// independentClient shares no code with the server's SDK.
func independentClient(ctx context.Context, url string, sender *http.Client) (demo.Tools, error) {
	session, err := otherclient.NewStreamableHttpClient(url, transport.WithHTTPBasicClient(sender))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = session.Close() })
	if err := session.Start(ctx); err != nil {
		return nil, err
	}
	hello := othermcp.InitializeParams{ProtocolVersion: "2025-06-18", ClientInfo: othermcp.Implementation{Name: "test", Version: "1"}}
	if _, err := session.Initialize(ctx, othermcp.InitializeRequest{Params: hello}); err != nil {
		return nil, err
	}
	if _, err := session.ListTools(ctx, othermcp.ListToolsRequest{}); err != nil {
		return nil, err
	}
	return func(ctx context.Context, name string, given map[string]any) (string, bool, error) {
		result, err := session.CallTool(ctx, othermcp.CallToolRequest{Params: othermcp.CallToolParams{Name: name, Arguments: given}})
		if err != nil {
			return "", false, err
		}
		return othermcp.GetTextFromContent(result.Content[0]), result.IsError, nil
	}, nil
}

func TestTheStoryThroughAnIndependentClientLeavesNothingSwitchedOn(t *testing.T) {
	stack := ambittest.Start(t)
	playOn(t, stack, demo.Options{ConnectMCP: independentClient, NATS: stack.Config.NATSURL})

	for _, account := range ambittest.Call(t, stack.Admin.Client, api.ListAccounts, api.AccountQuery{}).Items {
		if account.Active != (account.ID == stack.Admin.ID) {
			t.Errorf("%s: active is %t", account.Username, account.Active)
		}
	}
	for _, route := range ambittest.Call(t, stack.Admin.Client, api.ListRoutes, api.Page{}).Items {
		if *route.Enabled {
			t.Errorf("the route %s is still enabled", route.Key)
		}
	}
	for _, channel := range ambittest.Call(t, stack.Admin.Client, api.ListChannels, api.Page{}).Items {
		if channel.Enabled {
			t.Errorf("the channel %s is still enabled", channel.Name)
		}
	}
}

func TestAPersonExploresTheDemo(t *testing.T) {
	// If something else has the usual port, it is taken all the same.
	if taken, err := net.Listen("tcp", "127.0.0.1:8080"); err == nil {
		defer taken.Close()
	}
	realData := filepath.Join(t.TempDir(), "data")
	scratch := t.TempDir()
	t.Setenv("TMPDIR", scratch)
	var told ambittest.Transcript
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	defer running.Wait()
	defer stop()
	running.Go(func() {
		defer stop()
		_, err := demo.Run(ctx, demo.Options{Out: &told, Log: slog.New(slog.NewTextHandler(&told, nil)), Settings: config.Config{
			NATSAddr: "127.0.0.1:0", DataDir: realData, DatabaseURL: "not a database", NATSURL: "not a bus", PostgresBinDir: os.Getenv("AMBIT_POSTGRES_BIN"),
		}})
		if err != nil {
			t.Error(err)
		}
	})
	await := func(pattern string, meanwhile ...func()) []string {
		t.Helper()
		for deadline := time.Now().Add(10 * ambittest.Patience); ; time.Sleep(100 * time.Millisecond) {
			if found := regexp.MustCompile(pattern).FindStringSubmatch(told.String()); found != nil {
				return found
			}
			if ctx.Err() != nil || time.Now().After(deadline) {
				t.Fatalf("the demo never said %s:\n%s", pattern, &told)
			}
			for _, do := range meanwhile {
				do()
			}
		}
	}
	gateway := client.New(await(`(?s)console at (\S+).*Ctrl-C`)[1], "")
	signIn := func(role string) *client.Client {
		found := await(role + ` +username (\S+) +password (\S+)`)
		return gateway.WithToken(ambittest.Call(t, gateway, api.SignIn, api.Login{Username: found[1], Password: found[2]}).Token)
	}
	mei := signIn("Employee")
	lead := signIn("Team lead")
	signIn("Administrator")

	board := ambittest.Call(t, lead, api.GetDashboard, api.DashboardQuery{})
	days := map[string]bool{}
	for _, item := range board.Items {
		days[item.CreatedAt.Format(time.DateOnly)] = true
	}
	if board.Summary.Total < 100 || len(board.ByEmployee) < 4 || len(board.ByType) < 4 || board.Stuck.Count == 0 || len(days) < 5 {
		t.Errorf("the dashboard is thin: %+v, %d employees, %d types, %d stuck, %d days on its first page",
			board.Summary, len(board.ByEmployee), len(board.ByType), board.Stuck.Count, len(days))
	}

	for _, task := range ambittest.Call(t, mei, api.ListTasks, api.TaskQuery{Status: string(api.TaskAwaitingConfirmation)}).Items {
		ambittest.Call(t, mei, api.ConfirmTask, api.ByID{ID: task.ID})
	}
	await(`(?s)Ctrl-C.*gives up: .*"Not today"`, func() {
		for _, card := range ambittest.Call(t, mei, api.ListApprovals, api.ApprovalQuery{Status: string(api.ApprovalPending)}).Items {
			ambittest.Call(t, mei, api.ResolveApproval, api.ApprovalResolution{ID: card.ID, Decision: api.DenyAction, Note: "Not today"})
		}
	})
	await(`order number SO-1002`)

	stop()
	running.Wait()
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("the demo left behind %v", left)
	}
	if _, err := os.Stat(realData); err == nil {
		t.Error("the demo touched the real data folder")
	}
	if strings.Contains(told.String(), "level=ERROR") {
		t.Errorf("an error was logged:\n%s", &told)
	}
}
