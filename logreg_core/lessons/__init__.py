"""What each lesson computes and draws. Its words are in the lesson page of the same name."""
