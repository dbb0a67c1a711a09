ravel_subfolders()
