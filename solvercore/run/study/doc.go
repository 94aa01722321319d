// Package study carries out design studies: an OptimizeRun, a SimulationBatch, and a TrainJob that learns a recommender.
// They share the loading of evaluators, design spaces and earlier evaluations.
package study
