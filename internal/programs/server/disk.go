package server

import (
	"context"
	"path/filepath"
	"sync"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/internal/platform/disk"
	"github.com/ambitworks/ambit/internal/platform/pg"
	"github.com/ambitworks/ambit/internal/platform/telemetry"
)

const (
	spareFile = "spare-room"
	// reclaimInterval is the least time between two attempts to reclaim space. A slow one rests as long as it took.
	reclaimInterval = 2 * time.Second
	// largestRewrite is the most live data that is copied to shrink its table, which is locked for the seconds that this takes.
	largestRewrite = 128 << 20
)

// watchDisk begins before the private database does, which may need the spare room to start.
func (s *Server) watchDisk(ctx context.Context, dataDir string) (err error) {
	path := s.Config.DatabaseDisk
	looked := func(api.Disk) {}
	private := s.Config.DatabaseURL == ""
	if private && path == "" {
		path = dataDir
		looked = disk.Spare{Path: filepath.Join(dataDir, spareFile)}.Tend
	}
	if s.disk, err = disk.NewWatch(path, s.Config.DiskFloorMiB<<20, s.options.Log); err != nil {
		return err
	}
	if s.disk.Low() {
		looked(s.disk.Status())
	}
	s.inBackground(ctx, func(ctx context.Context) { s.disk.Run(ctx, looked) })
	return nil
}

// keepReclaiming turns what has been deleted into free space, whenever the disk is short of it.
func (s *Server) keepReclaiming(ctx context.Context) {
	for rest := reclaimInterval; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(rest):
		}
		began := time.Now()
		if status := s.disk.Status(); s.disk.Recovering() || status.FreeBytes < status.FloorBytes {
			s.reclaim(ctx)
		} else {
			s.disk.NoteReusable(0)
		}
		if s.embedded != nil && !s.disk.Low() {
			if err := s.embedded.ResumeStream(); err != nil {
				s.options.Log.Warn("could not resume the audit stream", "error", err)
			}
		}
		rest = max(reclaimInterval, time.Since(began))
	}
}

func (s *Server) reclaim(ctx context.Context) {
	reclaimed, err := pg.Reclaim(ctx, s.Config.DatabaseURL, s.Config.Organization, func(bytes int64) bool {
		// The copy is written twice: once to the table, and once to the log.
		return s.disk.Recovering() && bytes < largestRewrite && 3*bytes < s.disk.Status().FreeBytes
	})
	s.disk.NoteReusable(reclaimed.Reusable)
	if reclaimed.Returned > 0 {
		s.options.Log.Info("gave the space of deleted data back to the disk", "mib", reclaimed.Returned>>20)
	}
	if err != nil && ctx.Err() == nil {
		s.options.Log.Warn("could not reclaim all the space of deleted data", "error", err)
	}
}

func (s *Server) diskGauges(context.Context) ([]telemetry.Gauge, error) {
	status := s.disk.Status()
	low := telemetry.Gauge{Name: "ambit_disk_low", Help: "1 while new work is refused for want of disk space."}
	if status.Low {
		low.Value = 1
	}
	if status.TotalBytes == 0 {
		return []telemetry.Gauge{low}, nil
	}
	return []telemetry.Gauge{low, {Name: "ambit_disk_free_bytes", Help: "Free space on the database's disk.", Value: float64(status.FreeBytes)}}, nil
}

// inBackground runs work until the server stops, which waits for it.
func (s *Server) inBackground(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	s.onStop(func() {
		cancel()
		running.Wait()
	})
}
