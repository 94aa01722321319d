package tethernet

import "math"

// The mission. docs/tether-net.md gives the source of every value in this file.
const (
	tickRate     = 20            // of the controllers, per second
	tick         = 1. / tickRate // s
	thrustTicks  = 25 * tickRate // then the thrusters stop and the winches start
	missionTicks = 35 * tickRate

	stowedShare = 0.05 // of the net's side
	aimSpread   = 12.0 // m from the target's centre to a nominal aiming point, along x and along y
	// aimDepth is how far beyond the target's centre the aiming points lie. The mouth must close behind the target.
	aimDepth = 2 * TargetRadius
)

// The net and its lines.
const (
	dampingRatio  = 0.106 // of the net's first axial mode, and of a unit on a closing line
	fibreStrength = 3e9   // Pa

	chaserMass    = 1600.0 // kg
	chaserOffset  = 0.75   // m behind the stowed net
	tetherRadius  = 2e-3   // m
	tetherModulus = 70e9   // Pa

	closingPairs     = 12
	closingStiffness = 2000.0 // N/m, of a line and its winch together
	winchSpeed       = 3.0    // m/s with no load
	winchStallTime   = 1.0    // s; a winch stalls at the force that carries a unit one side's length in this time
	lockDistance     = 1.0    // m
)

// The units.
const (
	units           = 4
	unitRadius      = 0.1     // m
	standardGravity = 9.80665 // m/s²

	gainP = 10.0 // N/m
	gainI = 6.0  // N/(m s)
	gainD = 6.0  // N s/m

	positionNoise = 0.1 / 3 // m, standard deviation
	velocityNoise = 0.1 / 3 // m/s, standard deviation
	// The share of each new measurement in the estimates. The first is the steady Kalman gain for these noises.
	positionBlend = tick * velocityNoise / positionNoise
	velocityBlend = 0.4
)

// The target.
const (
	// TargetRadius and TargetLength are the size of the cylinder, in metres.
	TargetRadius = 1.95
	TargetLength = 11.0

	rimRadius       = 0.1    // m
	targetMass      = 9000.0 // kg
	axialInertia    = targetMass * TargetRadius * TargetRadius / 2
	crossInertia    = targetMass * (3*TargetRadius*TargetRadius + TargetLength*TargetLength) / 12
	targetSpin      = 5 * math.Pi / 180 // rad/s about its axis, which starts along x
	staticFriction  = 0.19
	kineticFriction = staticFriction / 1.25
)

// The verdict.
const (
	targetVolume = 125.2663 // m³
	targetArea   = 159.9228 // m²
	qualityLimit = 2.5
	minEnclosure = 0.5
	// endInset is how far inside each end its enclosure is measured, in metres. A rim bulges through the open meshes around it.
	endInset     = 1.0
	failurePrice = 2.0 // kg, above the most fuel that one capture can burn
)
