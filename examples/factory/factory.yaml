apiVersion: espalier.dev/v1alpha1
kind: SolveJob
metadata:
  name: factory
spec:
  model: {uri: operations.csv}
  setups: {uri: setups.csv}
  calendar: {uri: calendar.csv}
  resources: {uri: resources.csv}
  now: "2027-01-04 06:00"
  timeZone: Europe/Berlin
  timeLimit: 10s
