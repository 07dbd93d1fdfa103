package click

// HasSharedSalts reports whether today's and tomorrow's salts have been fetched.
func (r *Recorder) HasSharedSalts() bool {
	s := r.packer.salts
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byDay[dayOf(r.Now())].shared && s.byDay[dayOf(r.Now())+1].shared
}

// LimitOverflow sets the memory for the records that the spool refuses.
func (r *Recorder) LimitOverflow(bytes int) {
	o := r.shipper.overflow
	o.mu.Lock()
	defer o.mu.Unlock()
	o.limit = bytes
}
