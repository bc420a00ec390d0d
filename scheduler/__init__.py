"""The life of a run: submit, dispatch, claim, heartbeat, record, recover, cancel."""
