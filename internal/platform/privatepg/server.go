// Package privatepg runs a PostgreSQL from the installed programs, for this
// process alone: it has no TCP port, and its socket is in a folder that only
// this user can enter.
package privatepg

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ambitworks/ambit/internal/platform/disk"
)

const (
	owner = "ambit"
	// The cluster's folder holds the socket, and PostgreSQL's own folder inside it.
	clusterFolder = "cluster"
	dataFolder    = "data"
	// maxStartTime allows for recovery after a crash.
	maxStartTime = 2 * time.Minute
	// shutdownGrace is how long an earlier server may take to shut down. Until then, a failure to start is retried.
	shutdownGrace = 15 * time.Second
)

var settings = []string{
	"listen_addresses=", "unix_socket_permissions=0700", "max_connections=200", "shared_buffers=256MB",
	"random_page_cost=1.1", "autovacuum_naptime=10s",
	// A failed statement's text and row stay out of the log.
	"log_min_error_statement=panic", "log_error_verbosity=terse", "log_checkpoints=off", "checkpoint_warning=0",
}

// Options describe a private server.
type Options struct {
	// Dir holds everything. The caller sees to it that one process at a time starts a server there.
	Dir string
	// BinDir is where the programs are. Empty searches for them.
	BinDir string
	// Disposable turns durability off, for tests.
	Disposable bool
	Log        *slog.Logger
}

// Server is a private PostgreSQL.
type Server struct {
	options   Options
	cluster   string
	dir       *clusterDir
	installed Installation
	url       string
	stop      context.CancelFunc
	stopped   chan struct{}
}

func open(options Options) (*Server, error) {
	s := &Server{options: options, cluster: filepath.Join(options.Dir, clusterFolder)}
	err := os.MkdirAll(s.cluster, 0o700)
	if err == nil {
		s.dir, err = openClusterDir(s.cluster)
	}
	return s, err
}

// DataPath is PostgreSQL's own folder for a server in dir. It exists once the cluster is whole.
func DataPath(dir string) string { return filepath.Join(dir, clusterFolder, dataFolder) }

// Attach reaches the server that another process of this user runs in dir.
func Attach(dir string) (*Server, error) {
	s, err := open(Options{Dir: dir})
	if err != nil {
		return nil, err
	}
	if err := s.readURL(); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Start starts the server, creating its cluster the first time, and restarts it if it dies.
func Start(ctx context.Context, options Options) (*Server, error) {
	s, err := open(options)
	if err != nil {
		return nil, err
	}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

func (s *Server) start(ctx context.Context) error {
	if err := s.ensureCluster(ctx); err != nil {
		return err
	}
	if err := s.readURL(); err != nil {
		return err
	}
	s.stopLeftover(ctx)
	lifetime, stop := context.WithCancel(context.WithoutCancel(ctx))
	s.stop = stop
	s.stopped = make(chan struct{})
	exits := make(chan struct{}, 1)
	go s.supervise(lifetime, exits)
	started := time.Now()
	for s.ping(ctx) != nil {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exits:
			if time.Since(started) > shutdownGrace {
				return s.failure()
			}
		case <-time.After(15 * time.Millisecond):
			if time.Since(started) > maxStartTime {
				return s.failure()
			}
		}
	}
	return nil
}

// URL signs in as the owner of Ambit's database.
func (s *Server) URL() string { return s.url }

// Stop shuts the server down, if this process started it, and waits for that.
func (s *Server) Stop() {
	if s.stop != nil {
		s.stop()
		<-s.stopped
	}
	s.dir.close()
}

func (s *Server) passwordFile() string { return filepath.Join(s.options.Dir, "password") }
func (s *Server) logFile() string      { return filepath.Join(s.options.Dir, "postgres.log") }

func (s *Server) readURL() error {
	password, err := os.ReadFile(s.passwordFile())
	query := url.Values{"host": {s.dir.forClient()}, "port": {"5432"}, "sslmode": {"disable"}}
	s.url = fmt.Sprintf("postgres://%s:%s@/%[1]s?%[3]s", owner, strings.TrimSpace(string(password)), strings.ReplaceAll(query.Encode(), "+", "%20"))
	return err
}

func (s *Server) ping(ctx context.Context) error {
	conn, err := pgx.Connect(ctx, s.url)
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

// Signal sends a signal to the cluster's main process, whoever started it.
func (s *Server) Signal(signal os.Signal) error {
	facts, err := os.ReadFile(filepath.Join(s.cluster, dataFolder, "postmaster.pid"))
	if err != nil {
		return err
	}
	firstLine, _, _ := strings.Cut(string(facts), "\n")
	pid, err := strconv.Atoi(firstLine)
	if err != nil || pid <= 1 {
		return errors.New("postmaster.pid names no server")
	}
	process, err := os.FindProcess(pid)
	if err != nil {
		return err
	}
	return process.Signal(signal)
}

// stopLeftover stops a server that outlived its Ambit. It signals only a server that accepts
// our password, since a stale postmaster.pid could name an unrelated process.
func (s *Server) stopLeftover(ctx context.Context) {
	if s.ping(ctx) != nil || s.Signal(os.Interrupt) != nil {
		return
	}
	started := time.Now()
	for s.ping(ctx) == nil && time.Since(started) < shutdownGrace {
		time.Sleep(10 * time.Millisecond)
	}
}

func (s *Server) supervise(lifetime context.Context, exits chan<- struct{}) {
	// Linux sends the parent-death signal when the thread that started the child ends, so keep this thread alive.
	runtime.LockOSThread()
	defer close(s.stopped)
	for {
		started := time.Now()
		err := s.serve(lifetime)
		if lifetime.Err() != nil {
			return
		}
		if time.Since(started) > time.Second {
			s.options.Log.Error("the private PostgreSQL stopped; starting it again", "error", err, "log", s.logFile())
		}
		select {
		case exits <- struct{}{}:
		default:
		}
		time.Sleep(100 * time.Millisecond)
	}
}

func (s *Server) serve(lifetime context.Context) error {
	_ = os.Rename(s.logFile(), s.logFile()+".1")
	log, err := os.OpenFile(s.logFile(), os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	arguments := []string{"-D", filepath.Join(s.dir.forServer(), dataFolder), "-k", strconv.Quote(s.dir.forServer())}
	for _, setting := range slices.Concat(settings, s.logSettings()) {
		arguments = append(arguments, "-c", setting)
	}
	if s.options.Disposable {
		arguments = append(arguments, "-c", "fsync=off", "-c", "full_page_writes=off", "-c", "max_connections=400", "-c", "shared_buffers=64MB", "-c", "autovacuum_naptime=5min")
	}
	command := s.command(lifetime, "postgres", arguments...)
	command.Stdout = log
	command.Stderr = log
	// SIGINT is PostgreSQL's fast shutdown.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	return errors.Join(command.Run(), log.Close())
}

// logSettings fit the write-ahead log to the disk. It grows to its limit whatever is stored, and PostgreSQL stops if it cannot.
func (s *Server) logSettings() []string {
	const (
		leastMiB = 32
		mostMiB  = 4096
		// shareOfFree is the part of the free space that it may take.
		shareOfFree = 16
	)
	mebibytes := int64(mostMiB)
	if free, _, err := disk.Space(s.cluster); err == nil {
		mebibytes = min(max(free>>20/shareOfFree, leastMiB), mostMiB)
	}
	return []string{fmt.Sprintf("max_wal_size=%dMB", mebibytes), fmt.Sprintf("min_wal_size=%dMB", leastMiB)}
}

func (s *Server) failure() error {
	log, _ := os.ReadFile(s.logFile())
	const tail = 2000
	return fmt.Errorf("the private PostgreSQL did not start. The end of %s:\n%s", s.logFile(), log[max(0, len(log)-tail):])
}
