package main

import (
	"math"

	"github.com/espalier-ops/espalier/solvercore/evaluate"
	"github.com/espalier-ops/espalier/solvercore/space"
)

// heldOutProblems played no part in choosing auto's design or its constants. Keep it so.
var heldOutProblems = []engineering{bracket, mast, pipeline, converter}

var bracket = engineering{
	name: "bracket", traits: "two tables, text column",
	tables: []partsTable{
		{"modulus yield barPrice", 12, func(r dice) []float64 {
			yield := r.logBetween(12e3, 60e3)
			return []float64{r.between(10e6, 30e6), yield, r.about(0.05*math.Sqrt(yield/30e3), 0.3)}
		}},
		{"weldStrength weldPrice process$", 5, func(r dice) []float64 {
			strength := r.between(7e3, 18e3)
			return []float64{strength, r.about(strength/12e3, 0.2), r.level(2)}
		}},
	},
	variables: []space.Variable{continuous("weld", 0.1, 2), continuous("seam", 0.1, 10), continuous("height", 0.1, 10), continuous("width", 0.1, 2)},
	formula: func(z, x []float64) evaluate.Response {
		const load, reach = 6000, 14
		modulus, yield, barPrice, weldStrength, weldPrice, process := z[0], z[1], z[2], z[3], z[4], z[5]
		weld, seam, height, width := x[0], x[1], x[2], x[3]
		direct := load / (math.Sqrt2 * weld * seam)
		radius := math.Hypot(seam, weld+height) / 2
		twisting := load * (reach + seam/2) * radius / (2 * math.Sqrt2 * weld * seam * (seam*seam/12 + square(weld+height)/4))
		shear := math.Sqrt(direct*direct + direct*twisting*seam/radius + twisting*twisting)
		buckling := 4.013 * modulus * height * cube(width) / (6 * reach * reach) * (1 - 0.79*height/(2*reach))
		return outcome(weldPrice*(1+0.4*process)*weld*weld*seam+barPrice*height*width*(reach+seam),
			shear-weldStrength*(1+0.15*process), 6*load*reach/(width*height*height)-yield, weld-width, load-buckling,
			4*load*cube(reach)/(modulus*cube(height)*width)-0.02, height*width-1.95, height-8.5)
	},
}

var mast = engineering{
	name: "mast", traits: "two tables, a resonance band splits the feasible region",
	tables: []partsTable{
		{"diameter wall tubeYield", 100, func(r dice) []float64 {
			diameter := r.logBetween(0.06, 0.4)
			return []float64{diameter, diameter / r.between(15, 70), r.between(200e6, 460e6)}
		}},
		{"cableArea cableModulus cableStrength cablePrice", 20, func(r dice) []float64 {
			area, strength := r.logBetween(1e-5, 4e-4), r.between(700e6, 1900e6)
			return []float64{area, r.between(70e9, 190e9), strength, r.about(area*strength/1.2e4+1, 0.25)}
		}},
	},
	variables: []space.Variable{continuous("attach", 0.4, 0.95), continuous("anchor", 2, 20), logarithmic("pretension", 300, 6e4), continuous("damper", 0, 120), integer("guys", 3, 6)},
	formula: func(z, x []float64) evaluate.Response {
		const height = 18
		diameter, wall, yield, area, modulus, strength, price := z[0], z[1], z[2], z[3], z[4], z[5], z[6]
		level, anchor, pretension, damper, guys := x[0]*height, x[1], x[2], x[3], x[4]
		inertia, section := math.Pi*cube(diameter)*wall/8, math.Pi*diameter*wall
		cable, overhang := math.Hypot(level, anchor), height-level
		wind := (1500 + 700*diameter*height/2) * (1 + 0.8/(1+damper/25))
		pull := wind * height / level * cable / anchor * 2 / guys
		thrust := guys*pretension*level/cable + pull*level/cable + 9.81*(150+damper)
		give := square(height/level)*2*cube(cable)/(guys*modulus*area*anchor*anchor) + overhang*overhang*height/(3*2e11*inertia)
		frequency := math.Sqrt(1/(give*(150+damper+7850*section*height/4))) / (2 * math.Pi)
		return outcome(2.2*math.Sqrt(yield/3e8)*7850*section*height+guys*(price*cable+60+0.01*pretension)+4*damper+2.5*anchor*anchor,
			thrust/section+wind*max(overhang, level/8)*diameter/(2*inertia)-yield/1.6, 2.5*thrust-square(math.Pi/level)*2e11*inertia,
			pretension+pull-area*strength/2.5, 0.6*pull-pretension, wind*give-0.12, 0.45-math.Abs(frequency-2.6), diameter-0.15)
	},
}

var pipeline = engineering{
	name: "pipeline", traits: "two tables, failures, steps, text column",
	tables: []partsTable{
		{"shutoffHead bestFlow peakEfficiency pumpPrice", 30, func(r dice) []float64 {
			head, flow, efficiency := r.logBetween(30, 200), r.logBetween(0.03, 0.4), r.between(0.6, 0.88)
			return []float64{head, flow, efficiency, r.about(9000*math.Pow(head*flow, 0.6)*efficiency, 0.2)}
		}},
		{"bore rating lining$", 25, func(r dice) []float64 { return []float64{r.logBetween(0.12, 0.6), r.logBetween(6e5, 4e6), r.level(3)} }},
	},
	variables: []space.Variable{continuous("speed", 0.6, 1.2), continuous("hours", 6, 24), continuous("closing", 5, 120), logarithmic("tank", 50, 5000), integer("stages", 1, 4)},
	formula: func(z, x []float64) evaluate.Response {
		const lift, distance, daily = 110, 4000, 6000
		shutoff, bestFlow, peak, pumpPrice, bore, rating, lining := z[0], z[1], z[2], z[3], z[4], z[5], int(z[6])
		speed, hours, closing, tank, stages := x[0], x[1], x[2], x[3], x[4]
		spare := stages*shutoff*speed*speed - lift
		if spare <= 0 {
			return evaluate.Response{Error: "the pumps cannot lift the water"}
		}
		friction := []float64{0.026, 0.015, 0.019}[lining] * 8 * distance / (9.81 * math.Pi * math.Pi * math.Pow(bore, 5))
		flow := math.Sqrt(spare / (friction + stages*0.25*shutoff/(bestFlow*bestFlow)))
		head, offBest := lift+friction*flow*flow, flow/(speed*bestFlow)-1
		velocity := flow / (math.Pi * bore * bore / 4)
		tariff := 0.08
		if hours > 16 {
			tariff = 0.095
		}
		energy := 9.81 * flow * head / (peak * math.Exp(-offBest*offBest)) * hours * 365 * tariff
		capital := stages*pumpPrice + distance*[]float64{1, 1.35, 1.15}[lining]*600*math.Pow(bore, 1.4)*math.Sqrt(rating/1e6) + 900*math.Pow(tank, 0.7) + 400*closing
		return outcome(energy+0.1*capital,
			daily-3600*hours*flow, 9810*head+2000*distance*velocity/closing-rating, math.Abs(offBest)-0.15, daily*(1-hours/24)+200-tank, velocity-2, energy-8e4)
	},
}

var converter = engineering{
	name: "converter", traits: "three tables, maximised, equality, log scales", maximize: true,
	tables: []partsTable{
		{"onResistance gateCharge thermal", 20, func(r dice) []float64 {
			resistance := r.logBetween(0.002, 0.08)
			return []float64{resistance, r.about(3e-10/resistance, 0.4), r.logBetween(8, 60)}
		}},
		{"inductance winding saturation", 25, func(r dice) []float64 {
			inductance, size := r.logBetween(1e-6, 1e-4), r.logBetween(0.5, 3)
			return []float64{inductance, r.about(12*math.Pow(inductance, 0.6)/size, 0.2), r.about(0.14*math.Pow(inductance, -0.38)*math.Sqrt(size), 0.15)}
		}},
		{"capacitance esr", 10, func(r dice) []float64 { return []float64{r.logBetween(4e-6, 2e-4), r.logBetween(0.002, 0.06)} }},
	},
	variables: []space.Variable{
		continuous("duty", 0.2, 0.35), logarithmic("frequency", 5e4, 2e6), logarithmic("gateResistor", 0.5, 30),
		continuous("drive", 4, 12), logarithmic("copper", 1, 30), integer("capacitors", 1, 6),
	},
	formula: func(z, x []float64) evaluate.Response {
		const supply, output, current = 48, 12, 10
		charge, thermal, inductance, winding, saturation, capacitance, esr := z[1], z[2], z[3], z[4], z[5], z[6], z[7]
		duty, frequency, gateResistor, drive, copper, capacitors := x[0], x[1], x[2], x[3], x[4], x[5]
		resistance := z[0] * (0.7 + 2/(drive-3))
		ripple := (supply - output) * duty / (inductance * frequency)
		edge := 0.3 * charge * (gateResistor + 1) / (drive - 3)
		switchLoss := (current*current+ripple*ripple/12)*resistance + supply*current*edge*frequency
		loss := switchLoss + 2*charge*drive*drive/10*frequency + (current*current+ripple*ripple*frequency/4e5)*winding
		response := outcome((output*current-12*loss)/(20+copper+1.5*capacitors*math.Pow(capacitance/2e-5, 0.4)+2e3*math.Sqrt(inductance)),
			current+ripple/2-saturation, ripple*(esr+1/(8*frequency*capacitance))/capacitors-0.012,
			switchLoss*(thermal/4+70/math.Sqrt(copper))-70, supply/edge-8e9, loss-4)
		response.Equalities = []float64{(duty*supply-current*(resistance+winding))/output - 1}
		return response
	},
	balance: func(z, x []float64) { x[0] = min((12+10*(z[0]*(0.7+2/(x[3]-3))+z[4]))/48, 0.35) },
}
