package gen

var NewPlan = newPlan
