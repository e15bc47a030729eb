package clientcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/auditproof"
	"github.com/ambitworks/ambit/internal/platform/document"
	"github.com/ambitworks/ambit/internal/platform/secretfile"
	"github.com/ambitworks/ambit/internal/programs/cli/command"
)

// checkpoints is what a file of saved checkpoints holds.
type checkpoints = api.Batch[api.AuditCheckpoint]

// auditedServices is the command's own list, so that a server cannot leave a log out.
var auditedServices = []api.Service{api.Authz, api.BrowserGrants, api.AgentBus, api.Scopes}

func (a *app) auditCheckpoint() *cobra.Command {
	return command.New("checkpoint", "Print a signed checkpoint of the log, to save where the operator cannot change it", func(ctx context.Context, _ []string) error {
		current, err := call(ctx, a, api.GetAuditCheckpoints, api.Empty{})
		if err != nil {
			return err
		}
		return writeCheckpoints(a.Out, current)
	})
}

func (a *app) auditVerify() *cobra.Command {
	var save string
	cmd := command.New("verify [FILE...]", "Check that no event was edited, removed or reordered", func(ctx context.Context, files []string) error {
		saved, err := readCheckpoints(files)
		if err != nil {
			return err
		}
		if _, err := os.Lstat(save); err == nil && !slices.Contains(files, save) {
			return command.Usagef("--save replaces only a file that is being verified, and %s is not", save)
		}
		reports, err := a.verifyLogs(ctx, saved)
		if err != nil {
			return err
		}
		if err := a.Show(api.Batch[*auditproof.Report]{Items: reports}, func() { a.printVerified(reports) }); err != nil {
			return err
		}
		current := &checkpoints{}
		for _, report := range reports {
			if report.ProblemCount > 0 {
				return errors.New("the audit log is not as it was recorded")
			}
			current.Items = append(current.Items, report.Checkpoint)
		}
		if len(saved) == 0 {
			a.Note("With no saved checkpoint, this does not show that the log was never cut short or begun again.")
		}
		if save == "" {
			return nil
		}
		return secretfile.Fill(save, func(file io.Writer) error { return writeCheckpoints(file, current) })
	})
	cmd.Long = cmd.Short + ".\n\nIt reads the whole log, and checks it on this machine. Each FILE holds checkpoints that were saved\n" +
		"earlier, from which the log must only have grown. The exit status is 1 if anything is wrong."
	cmd.Example = "  ambit audit verify --save audit.json\n  ambit audit verify audit.json --save audit.json"
	cmd.Flags().StringVar(&save, "save", "", "write the present checkpoints to this `FILE`, if all is well")
	return cmd
}

func writeCheckpoints(out io.Writer, all *checkpoints) error {
	text, err := api.Marshal(all)
	if err == nil {
		_, err = fmt.Fprintf(out, "%s\n", text)
	}
	return err
}

// readCheckpoints refuses a file that would leave some service's log unchecked.
func readCheckpoints(files []string) (all []api.AuditCheckpoint, _ error) {
	for _, file := range files {
		saved, err := document.ReadFile[checkpoints](file)
		if err != nil {
			return nil, err
		}
		for _, service := range auditedServices {
			if !slices.ContainsFunc(saved.Items, func(c api.AuditCheckpoint) bool { return c.Service == service }) {
				return nil, fmt.Errorf("%s has no checkpoint of %s: give a file as `ambit audit checkpoint` wrote it", file, service)
			}
		}
		for _, checkpoint := range saved.Items {
			if _, err := auditproof.Open(checkpoint); err != nil {
				return nil, fmt.Errorf("%s: the checkpoint of %s was changed after it was saved: %w", file, checkpoint.Service, err)
			}
		}
		all = append(all, saved.Items...)
	}
	return all, nil
}

func (a *app) verifyLogs(ctx context.Context, saved []api.AuditCheckpoint) (reports []*auditproof.Report, _ error) {
	c, err := a.Client()
	if err != nil {
		return nil, err
	}
	for _, service := range auditedServices {
		report, err := auditproof.Verify(ctx, c, service, saved)
		if err != nil {
			return nil, advise(ctx, c, api.GetAuditLog.Spec, err)
		}
		reports = append(reports, report)
	}
	return reports, nil
}

func (a *app) printVerified(reports []*auditproof.Report) {
	orNone := func(at time.Time) string {
		if at.IsZero() {
			return "-"
		}
		return when(at)
	}
	command.Table[*auditproof.Report]{Header: "SERVICE,INTACT,PRUNED,PRUNED UNTIL,MATCHES CHECKPOINT OF,PROBLEMS", Row: func(r *auditproof.Report) []string {
		return []string{
			string(r.Service), strconv.FormatInt(r.Intact, 10), strconv.FormatInt(r.Pruned, 10),
			orNone(r.PrunedUntil), orNone(r.MatchedUntil), strconv.Itoa(r.ProblemCount),
		}
	}}.Print(a.App, reports)
	for _, report := range reports {
		for _, problem := range report.Problems {
			a.Say("%s: %s", report.Service, problem)
		}
		if more := report.ProblemCount - len(report.Problems); more > 0 {
			a.Say("%s: and %d more", report.Service, more)
		}
	}
}
