# No language model. Nothing is sent anywhere.
{}
