# No tests of accuracy. Gaps and findings are always computed.
{}
