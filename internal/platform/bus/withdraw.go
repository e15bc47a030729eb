package bus

// Withdraw leaves the queue group until the next Serve. Requests then go to the
// other replicas, or are refused at once if there are none. It must not overlap Serve or Drain.
func (s *Server) Withdraw() {
	for _, subscription := range s.subscriptions {
		_ = subscription.Drain()
	}
	s.subscriptions = nil
}
