package com.example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

@SpringBootApplication
public class Blog {
    public static void main(String[] args) {
        SpringApplication.run(Blog.class, args);
    }
}
