package main

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/ambitworks/ambit/api"
	"github.com/ambitworks/ambit/client"
	"github.com/ambitworks/ambit/internal/ambittest/flood"
)

const (
	rogueName = "rogue"
	// lowDiskLeft is below the floor of the small disk, and room enough to revoke.
	lowDiskLeft = 100 << 20
)

// prepareFloods hires the employee who floods.
func (w *workload) prepareFloods() {
	rogue := &client.Client{URL: w.at.gateways[0], Token: w.hire(rogueName).token, HTTP: w.http}
	var err error
	if w.floods, err = flood.Prepare(w.ctx, rogue, rogueName, w.at.adminPassword); err != nil {
		w.violate("the floods could not be prepared: %v", err)
	}
}

// floodFaults are faults during which every other caller's calls must succeed.
func (w *workload) floodFaults() (faults []fault) {
	for _, f := range w.floods {
		faults = append(faults, fault{kind: "flood with " + f.Name, shortest: 2 * time.Second, longest: 3 * time.Second, inject: func() (func() error, error) {
			w.floodedSince.Store(new(time.Now()))
			running := f.Start(w.ctx, strings.TrimPrefix(w.at.gateways[0], "http://"), nil)
			return func() error {
				running.Stop()
				w.floodedSince.Store(nil)
				w.count("calls of a flood refused", int(running.Refused.Load()))
				return nil
			}, nil
		}})
	}
	return faults
}

// fillDisk makes the database's disk low, checks what must hold then, and goes on to fill it to the last byte.
func (w *workload) fillDisk(small *flood.SmallDisk) (heal func() error, err error) {
	admin := &client.Client{URL: w.at.gateways[0], Token: w.admin, HTTP: w.http}
	token, err := client.Call(w.ctx, admin, api.CreateToken, api.NewToken{Name: "to revoke", Permissions: []api.Permission{api.AuditRead}})
	if err := errors.Join(err, small.Fill(lowDiskLeft)); err != nil {
		return nil, err
	}
	sleep(w.ctx, time.Second)
	response, err := readiness.Get(admin.URL + "/readyz")
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusServiceUnavailable {
		w.violate("the disk was low, and readiness did not say so (%v)", err)
	}
	if _, err := client.Call(w.ctx, admin, api.RevokeToken, api.ByID{ID: token.ID}); err != nil {
		w.violate("a token could not be revoked on a low disk: %v", err)
	}
	if err := small.Fill(0); err != nil {
		return nil, fmt.Errorf("fill the disk: %w", err)
	}
	return small.Empty, nil
}
