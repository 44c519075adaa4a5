# No tests of accuracy.
{}
