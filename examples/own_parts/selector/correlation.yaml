_target_: own_parts.Correlation
most: 5
