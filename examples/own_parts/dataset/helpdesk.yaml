_target_: own_parts.helpdesk
size: 300
