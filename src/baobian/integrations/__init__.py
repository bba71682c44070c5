"""baobian inside other people's frameworks: `baobian.integrations.sklearn` and `baobian.integrations.spark`."""
