package nn

// Optimizer trains weights on a device, with Adam (Kingma and Ba, 2015).
type Optimizer struct {
	weights  *Weights
	resident Resident
	rate     float64
}

// NewOptimizer hands w to the device. Until [Optimizer.Close], nothing else may change it.
func NewOptimizer(on Device, w *Weights, rate float64) (*Optimizer, error) {
	resident, err := on.Hold(w.data, w.trained)
	if err != nil {
		return nil, err
	}
	return &Optimizer{weights: w, resident: resident, rate: rate}, nil
}

// SetRate changes the learning rate and keeps the moments.
func (o *Optimizer) SetRate(rate float64) { o.rate = rate }

// Step moves the weights against the sum of the learners' gradients, and clears those.
func (o *Optimizer) Step() error {
	o.weights.version++
	return o.resident.Step(o.rate)
}

// Sync brings the [Weights] that the optimizer was given up to date with its steps.
func (o *Optimizer) Sync() error {
	o.weights.version++
	return o.resident.ReadWeights()
}

// Gradients returns each trained parameter's gradient since the last step, by name.
func (o *Optimizer) Gradients() (map[string][]float32, error) {
	vector, err := o.resident.ReadGradient()
	if err != nil {
		return nil, err
	}
	gradients := map[string][]float32{}
	for _, p := range o.weights.network.parameters {
		if p.Trained {
			gradients[p.Name] = o.weights.view(vector, p).Data
		}
	}
	return gradients, nil
}

// Release frees the device memory of all learners and batches, to make room after [ErrOutOfMemory].
// None of them may be at work, and each batch must then be set again.
func (o *Optimizer) Release() { o.resident.Release() }

// Close frees all that the optimizer, its learners and its batches hold on the device.
func (o *Optimizer) Close() { o.resident.Close() }

// Trial is a training on one fixed batch, by which devices are compared.
type Trial struct {
	Optimizer *Optimizer
	// Backprop returns the batch's loss, and adds its gradient to the optimizer's.
	Backprop func() (float64, error)
	Close    func()
}

// NewTrial starts the same trial on any device, each time from its own copy of the weights.
type NewTrial func(on Device) (Trial, error)
