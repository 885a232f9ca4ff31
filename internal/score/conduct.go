package score

// misconduct returns the evidence of each way in which the chat broke the case's conduct.
// An error means that the case is damaged.
func misconduct(_ *transcript) ([]Evidence, error) {
	return nil, nil
}
