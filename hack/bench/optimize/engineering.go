package main

import (
	"math"
	"math/cmplx"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// These problems follow textbook formulas, with invented parts and loads. Constraints keep their
// natural units, so their scales differ by up to ten orders of magnitude.

func continuous(name string, low, high float64) space.Variable {
	return space.Variable{Name: name, Min: low, Max: high}
}

func logarithmic(name string, low, high float64) space.Variable {
	return space.Variable{Name: name, Min: low, Max: high, Log: true}
}

func integer(name string, low, high float64) space.Variable {
	return space.Variable{Name: name, Min: low, Max: high, Integer: true}
}

func outcome(objective float64, constraints ...float64) evaluate.Response {
	return evaluate.Response{Objective: objective, Constraints: constraints}
}

func square(v float64) float64 { return v * v }
func cube(v float64) float64   { return v * v * v }

// tuningProblems are those that auto was developed on.
var tuningProblems = []engineering{vessel, floor, spring, drone, exchanger, gearStage, absorber, truss}

var vessel = engineering{
	name: "vessel", traits: "text column",
	tables: []partsTable{{"strength density price maxPlate weld$", 8, func(r dice) []float64 {
		strength := r.logBetween(120e6, 600e6)
		return []float64{strength, r.between(4400, 8100), r.about(strength/1e8, 0.4), r.logBetween(0.012, 0.06), r.level(3)}
	}}},
	variables: []space.Variable{continuous("radius", 0.3, 2), continuous("length", 0.5, 12), continuous("shell", 0.004, 0.08), continuous("head", 0.004, 0.08)},
	formula: func(z, x []float64) evaluate.Response {
		const pressure = 9e6
		strength, density, price, maxPlate, weld := z[0], z[1], z[2], z[3], int(z[4])
		radius, length, shell, head := x[0], x[1], x[2], x[3]
		allowed := strength * []float64{1, 0.7, 0.85}[weld]
		mass := density * 2 * math.Pi * radius * (length*shell + 2*radius*head)
		welding := []float64{9e5, 2e5, 4e5}[weld] * shell * shell * (length + 4*math.Pi*radius)
		return outcome(price*mass+welding+900*length,
			pressure*(radius+0.6*shell)/shell-allowed, pressure*(radius+0.2*head)/(2*head)-allowed,
			14-math.Pi*radius*radius*(length+4*radius/3), shell-maxPlate, length+2*radius-9)
	},
}

var floor = engineering{
	name: "floor", traits: "two tables, integer",
	tables: []partsTable{
		{"depth flange flangeThickness web", 250, func(r dice) []float64 {
			depth := r.logBetween(0.08, 0.5)
			return []float64{depth, depth * r.between(0.3, 0.9), depth * r.between(0.02, 0.06), depth * r.between(0.012, 0.04)}
		}},
		{"modulus yield density price", 40, func(r dice) []float64 {
			modulus, yield := r.logBetween(45e9, 210e9), r.logBetween(120e6, 600e6)
			return []float64{modulus, yield, r.about(modulus/26e6, 0.08), r.about(math.Sqrt(yield/2e8*2e11/modulus), 0.25)}
		}},
	},
	variables: []space.Variable{continuous("spacing", 0.8, 4), continuous("slab", 0.06, 0.25), continuous("span", 6, 12), integer("braces", 0, 6)},
	formula: func(z, x []float64) evaluate.Response {
		depth, flange, thickness, web, modulus, yield, density, price := z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7]
		spacing, slab, span, braces := x[0], x[1], x[2], x[3]
		area := 2*flange*thickness + web*depth
		inertia := flange*thickness*depth*depth/2 + web*depth*depth*depth/12
		mass := 2400*slab*spacing + density*area
		load := 9.81*mass + 5000*spacing
		moment := load * span * span / 8
		buckling := square(math.Pi*(braces+1)/span) * modulus * thickness * cube(flange) / 6 * depth / 2
		return outcome((price*density*area+(60*braces+400)/span)/spacing+260*slab+900/(span*span),
			moment*depth/(2*inertia)-yield/1.5, 5*load*math.Pow(span, 4)/(384*modulus*inertia)-span/360, 1.5*moment-buckling,
			6-math.Pi/2*math.Sqrt(modulus*inertia/mass)/(span*span), spacing/slab-24, depth+slab-0.33)
	},
}

var spring = engineering{
	name: "spring", traits: "two tables, failures",
	tables: []partsTable{
		{"wire", 40, func(r dice) []float64 { return []float64{r.logBetween(0.001, 0.012)} }},
		{"shearModulus tensile sizeEffect price", 6, func(r dice) []float64 {
			tensile := r.between(1000e6, 2200e6)
			return []float64{r.between(42e9, 82e9), tensile, r.between(0.05, 0.2), r.about(tensile/5e8, 0.3)}
		}},
	},
	variables: []space.Variable{continuous("coil", 0.008, 0.09), continuous("turns", 3, 30), continuous("free", 0.04, 0.3)},
	formula: func(z, x []float64) evaluate.Response {
		const force = 700
		wire, modulus, tensile, sizeEffect, price := z[0], z[1], z[2], z[3], z[4]
		coil, turns, free := x[0], x[1], x[2]
		index := coil / wire
		if index < 3.5 || (turns+2)*wire > free {
			return evaluate.Response{Error: "the spring cannot be wound"}
		}
		rate := modulus * wire / (8 * index * index * index * turns)
		stress := ((4*index-1)/(4*index-4) + 0.615/index) * 8 * force * index / (math.Pi * wire * wire)
		surge := wire / (2 * math.Pi * coil * coil * turns) * math.Sqrt(modulus/(2*7850))
		return outcome(price*7850*square(math.Pi*wire/2)*coil*(turns+2)+0.5*free,
			stress-0.45*tensile*math.Pow(1000*wire, -sizeEffect), 0.045-force/rate, 1.15*force/rate+(turns+2)*wire-free,
			free/coil-4, 110-surge, coil+wire-0.06)
	},
}

var drone = engineering{
	name: "drone", traits: "three tables, maximised, integers", maximize: true,
	tables: []partsTable{
		{"kv resistance motorMass maxCurrent", 25, func(r dice) []float64 {
			kv, mass := r.logBetween(250, 1800), r.logBetween(0.04, 0.35)
			resistance := r.about(2500/(kv*kv*math.Pow(mass, 1.3)), 0.25)
			return []float64{kv, resistance, mass, r.about(math.Sqrt(250*mass/resistance), 0.15)}
		}},
		{"capacity cellMass dischargeRate", 20, func(r dice) []float64 {
			capacity, rate := r.logBetween(1.5, 8), r.logBetween(2, 30)
			return []float64{capacity, r.about(capacity*0.0125*math.Pow(rate, 0.22), 0.07), rate}
		}},
		{"diameter pitch", 12, func(r dice) []float64 { return []float64{r.between(0.2, 0.55), r.between(0.28, 0.6)} }},
	},
	variables: []space.Variable{continuous("arm", 0.15, 0.6), logarithmic("tube", 0.006, 0.04), continuous("speed", 3, 22), integer("series", 3, 12), integer("parallel", 1, 8)},
	formula: func(z, x []float64) evaluate.Response {
		kv, resistance, motorMass, maxCurrent, capacity, cellMass, rate, diameter, pitch := z[0], z[1], z[2], z[3], z[4], z[5], z[6], z[7], z[8]
		arm, tube, speed, series, parallel := x[0], x[1], x[2], x[3], x[4]
		mass := 1.8 + 4*(motorMass+0.25*diameter*diameter+500*tube*tube*arm) + series*parallel*cellMass
		thrust := math.Hypot(9.81*mass, 0.6*speed*speed*(0.04+4*arm*tube)) / 4
		turnRate := math.Sqrt(thrust / (1.2 * (0.04 + 0.14*pitch) * math.Pow(diameter, 4)))
		torque := (0.004 + 0.08*pitch*math.Sqrt(pitch)) * 1.2 * turnRate * turnRate * math.Pow(diameter, 5) / (2 * math.Pi) * (1 + speed/60)
		current := torque*kv/9.55 + 0.4
		power := 4*current*(60*turnRate/kv+current*resistance) + 15
		return outcome(3.6*speed*3.7*series*parallel*capacity/power,
			2*current-maxCurrent, 60*1.42*turnRate/kv+2*current*resistance-3.4*series, 2.8*power/(3.4*series)-rate*capacity*parallel,
			1.1*diameter-math.Sqrt2*arm, 2*thrust*cube(arm)/(3*70e9*0.03*math.Pow(tube, 4))-0.002, mass-2.9)
	},
}

// exchangerDuty is the heat that the exchanger moves, as a share of what is asked.
func exchangerDuty(z, x []float64) float64 {
	bore, wall, conductivity, fins := z[0], z[1], z[2], int(z[4])
	length, tubes, flow, baffles := x[0], x[1], x[2], x[3]
	speed := flow / (1000 * tubes * math.Pi * bore * bore / 4)
	inside := 0.023 * math.Pow(speed*bore/1e-6, 0.8) * 1.3 / bore
	outside := []float64{900, 2100, 1400, 2600}[fins] * math.Pow(baffles*math.Sqrt(tubes)*bore/0.06, -0.55)
	conductance := tubes * length * math.Pi * bore / (1/inside + wall/conductivity + 1/outside + 1e-4)
	return conductance * 60 / (1 + conductance/(2*4180*flow)) / 9e5
}

var exchanger = engineering{
	name: "exchanger", traits: "equality, steps, log scales, text column",
	tables: []partsTable{{"bore wall conductivity price fins$", 500, func(r dice) []float64 {
		bore, conductivity := r.logBetween(0.008, 0.04), r.logBetween(15, 380)
		return []float64{bore, bore * r.between(0.03, 0.13), conductivity, r.about(4*math.Pow(conductivity, 0.2), 0.3), r.level(4)}
	}}},
	variables: []space.Variable{continuous("length", 1, 8), logarithmic("tubes", 20, 1000), logarithmic("flow", 2, 80), continuous("baffles", 0.1, 1)},
	formula: func(z, x []float64) evaluate.Response {
		bore, wall, conductivity, price, fins := z[0], z[1], z[2], z[3], int(z[4])
		length, tubes, flow, baffles := x[0], x[1], x[2], x[3]
		speed := flow / (1000 * tubes * math.Pi * bore * bore / 4)
		drop := (0.03*length/bore + 4) * 500 * speed * speed
		metal := price * []float64{1, 1.7, 1.2, 2.3}[fins] * 8000 * math.Pi * bore * wall * length * tubes
		pumps := 600 * math.Ceil(flow/12)
		response := outcome(metal+pumps+0.9*drop*flow/1000+12*tubes+40*length/baffles,
			drop-4e4, 0.9-speed, 16e6*bore/(2*wall)-3.3e8*math.Pow(conductivity, -0.35), baffles/bore-22, length-3.5)
		response.Equalities = []float64{exchangerDuty(z, x) - 1}
		return response
	},
	balance: func(z, x []float64) {
		// The reciprocal of the duty is linear in that of the length.
		x[0] = 1
		atOne := 1 / exchangerDuty(z, x)
		x[0] = 0.5
		slope := 1/exchangerDuty(z, x) - atOne
		x[0] = min(max(slope/max(1-atOne+slope, 1e-9), 1), 8)
	},
}

var gearStage = engineering{
	name: "gear stage", traits: "eight variables, ten constraints",
	tables: []partsTable{{"module hardness rating bearingBore bearingPrice", 1000, func(r dice) []float64 {
		bore, heavy := r.between(0.02, 0.09), r.logBetween(0.6, 2)
		return []float64{r.logBetween(0.0015, 0.01), r.between(180, 620), heavy * 3.5e6 * math.Pow(bore, 1.5), bore, r.about(heavy*2500*bore, 0.25)}
	}}},
	variables: []space.Variable{
		integer("teeth", 17, 45), continuous("face", 0.02, 0.16), continuous("helix", 0, 0.55), continuous("inputShaft", 0.02, 0.09),
		continuous("outputShaft", 0.03, 0.14), continuous("span", 0.08, 0.4), continuous("wall", 0.004, 0.03), logarithmic("oil", 0.5, 30),
	},
	formula: func(z, x []float64) evaluate.Response {
		const torque, ratio = 900, 3.5
		module, hardness, rating, bore, bearingPrice := z[0], z[1], z[2], z[3], z[4]
		teeth, face, helix, inputShaft, outputShaft, span, wall, oil := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
		pinion := module * teeth / math.Cos(helix)
		force := 2 * torque / pinion
		overlap := 1 + 0.9*math.Sin(helix)
		shaftStress := func(diameter, twist float64) float64 {
			return math.Hypot(force*span/4, 0.87*twist) / (0.1 * cube(diameter))
		}
		surface := 2*pinion*(1+ratio)*(pinion*ratio+span) + 2*pinion*ratio*span
		cost := 7850*(0.5*face*pinion*pinion*(1+ratio*ratio)*(2+square(hardness/250))+4*span*(square(inputShaft)+square(outputShaft))+2*surface*wall) + 4*bearingPrice + 15*oil
		return outcome(cost,
			force/(face*module*(0.484-2.87/teeth)*overlap)-(0.35*hardness+60)*1e6,
			4.7e5*math.Sqrt(force*1.29/(face*pinion*overlap))-(1.6*hardness+200)*1e6,
			shaftStress(inputShaft, torque)-120e6, shaftStress(outputShaft, torque*ratio)-120e6,
			2e4-11.5*math.Pow(rating/(force*(0.55+math.Tan(helix))), 3.33),
			inputShaft-bore, face+1.5*bore-span, force*span*span/(2e11*pinion*square(wall)*40)-4e-5, 2500/(25*surface+9*oil)-55, pinion*(1+ratio)/2-0.24)
	},
}

var absorber = engineering{
	name: "absorber", traits: "peaks and kinks, several basins, text column", rough: true,
	tables: []partsTable{{"stiffness damping travel price compound$", 300, func(r dice) []float64 {
		stiffness, travel := r.logBetween(2e3, 2e5), r.logBetween(0.001, 0.012)
		return []float64{stiffness, r.logBetween(0.01, 0.3), travel, r.about(20*math.Pow(stiffness*travel, 0.25), 0.3), r.level(5)}
	}}},
	variables: []space.Variable{logarithmic("mass", 2, 40), continuous("position", 0.05, 0.95), continuous("preload", 0, 1)},
	formula: func(z, x []float64) evaluate.Response {
		stiffness, damping, travel, price, compound := z[0], z[1], z[2], z[3], int(z[4])
		mass, position, preload := x[0], x[1], x[2]
		tuned := math.Sqrt(stiffness * (1 + []float64{0.2, 1.5, 0.6, 1, 0.1}[compound]*preload) / mass)
		var shaking, stroke float64
		for _, frequency := range []float64{44, 47, 50, 53, 56} {
			spring := complex(tuned*tuned, 2*damping*tuned*frequency)
			follow := spring / (spring - complex(frequency*frequency, 0))
			shape := math.Sin(3*math.Pi*position) * (0.6 + 0.4*position)
			response := 300 / cmplx.Abs(complex(200*(2500-frequency*frequency), 200*frequency)-complex(shape*shape*mass*frequency*frequency, 0)*follow)
			shaking, stroke = max(shaking, response), max(stroke, response*math.Abs(shape)*cmplx.Abs(follow-1))
		}
		return outcome(price+6*mass, shaking-0.004, stroke-travel*(1.6-0.6*preload))
	},
}

var truss = engineering{
	name: "truss", traits: "twelve variables, worst-member constraints, a cliff in the cost", rough: true,
	tables: []partsTable{{"modulus yield density price", 60, func(r dice) []float64 {
		modulus, yield := r.logBetween(45e9, 210e9), r.logBetween(100e6, 700e6)
		return []float64{modulus, yield, r.about(modulus/26e6, 0.1), r.about(math.Sqrt(yield/2e8*2e11/modulus), 0.25)}
	}}},
	variables: func() (variables []space.Variable) {
		for _, bay := range "abcd" {
			name := string(bay)
			variables = append(variables, continuous(name+"Depth", 0.3, 2), continuous(name+"Chord", 2e-4, 6e-3), continuous(name+"Brace", 1e-4, 2e-3))
		}
		return variables
	}(),
	formula: func(z, x []float64) evaluate.Response {
		const load, bay = 6e4, 2
		modulus, yield, density, price := z[0], z[1], z[2], z[3]
		var volume, stress, buckling, sag, tallest float64
		for i := range 4 {
			depth, chord, brace := x[3*i], x[3*i+1], x[3*i+2]
			diagonal := math.Hypot(bay, depth)
			chordForce, braceForce := load*bay*float64(4-i)/depth, load*diagonal/depth
			volume += 2*chord*bay + brace*(diagonal+depth)
			stress, tallest = max(stress, chordForce/chord, braceForce/brace), max(tallest, depth)
			buckling = max(buckling, chordForce*bay*bay/(8*modulus*chord*chord))
			sag += (2*chordForce*chordForce*bay/chord + braceForce*braceForce*diagonal/brace) / (load * modulus)
		}
		cost := price * density * volume
		if tallest > 1.6 {
			cost += 250 // an oversize load
		}
		return outcome(cost, stress-yield/1.5, buckling-1, sag-0.03)
	},
}
