double shape_diagonal(double width, double height);
