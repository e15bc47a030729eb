//go:build !linux

package pg

import "syscall"

func limitRetransmission(string, string, syscall.RawConn) error { return nil }
