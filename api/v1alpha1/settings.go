package v1alpha1

// These aliases carry rules that several kinds share.

// Schedule is a cron line in UTC, such as "0 3 * * 1", "CRON_TZ=Europe/Oslo 0 3 * * 1", "@daily" or "@every 6h".
// +kubebuilder:validation:MaxLength=128
// +kubebuilder:validation:XValidation:rule="self.matches('^(CRON_TZ=[^ ]+ +)?(@(yearly|annually|monthly|weekly|daily|midnight|hourly)|@every [0-9.hms]+|[-0-9A-Za-z*?,/]+( +[-0-9A-Za-z*?,/]+){4})$')",message="write five cron fields, or a shorthand such as @daily"
type Schedule = string

// Gap is a relative gap, as a fraction: 0.008 is 0.8%.
// +kubebuilder:validation:Minimum=0
// +kubebuilder:validation:XValidation:rule="self < 1.0",message="a gap is a fraction below 1: write 0.05 for 5%"
type Gap = float64
